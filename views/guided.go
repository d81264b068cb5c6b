package views

import (
	"slices"
	"strings"

	"ddro/engine/config"
)

// guidedMarker tells a guided model from the model alone, whose colour it shares.
const guidedMarker = "◉"

// findGuided gives a model's run under a name such as ddro+terms, where the other parts guide its beam.
func (w *World) findGuided(name string) (Run, bool) {
	parts, _ := config.SplitSystem(name)
	if len(parts) < 2 || slices.ContainsFunc(parts[1:], func(guide string) bool { return !w.Has(guide) }) {
		return Run{}, false
	}
	r, ok := w.Find(parts[0])
	if !ok || !r.Run.Kind.HasModel() {
		return Run{}, false
	}
	r.Alone, r.Guide = r.Label, strings.Join(parts[1:], config.FusionSign)
	r.Label, r.Ink.Marker = r.Alone+config.FusionSign+r.Guide, guidedMarker
	return r, true
}
