package systems

import (
	"cmp"
	"slices"

	"ddro/engine/config"
	"ddro/views"
)

// guides are those that a menu offers. The first needs no download.
var guides = []string{"terms", "dense", "terms+dense"}

// Alone gives the model that a system guides, or else the system itself.
func Alone(world *views.World, system string) string {
	r, _ := world.Find(system)
	return cmp.Or(r.Alone, system)
}

// ToggleGuide takes a model's guide away, or gives it one. It reports false for a system that can have none.
func ToggleGuide(world *views.World, system string) (string, bool) {
	if alone := Alone(world, system); alone != system {
		return alone, true
	}
	guided := system + config.FusionSign + guides[0]
	return guided, Generative(world, guided)
}

// guidedNames lists each guide with the current model, and with the default one.
func guidedNames(world *views.World, current string) (names []string) {
	for _, model := range slices.Compact([]string{Alone(world, current), Ready(world, "ddro", "sft")}) {
		for _, guide := range guides {
			if r, ok := world.Find(model + config.FusionSign + guide); ok && r.Saved {
				names = append(names, r.Label)
			}
		}
	}
	return names
}
