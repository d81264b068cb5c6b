package engine

import (
	"cmp"

	"ddro/engine/config"
)

// A Change is a setting's move from one value to another.
type Change struct {
	Key  string `json:"setting"`
	From string `json:"from"`
	To   string `json:"to"`
}

// An Upgrade moves a workspace from the defaults of the release that made it to the current ones.
type Upgrade struct {
	Changes []Change // none if it has no old default
	// Apply writes them into ddro.toml. Every run stays, under its ID and under the name that it then has.
	Apply func() error
}

// PlanUpgrade gives each setting that still has an old default the value that Init would write today,
// unless one of the assignments sets it. It writes nothing.
func (w *Workspace) PlanUpgrade(assignments ...string) (Upgrade, error) {
	upgrade := Upgrade{Changes: []Change{}, Apply: func() error { return nil }}
	file := w.settings.stored()
	before, err := file.With()
	if err != nil || !file.Outdated {
		return upgrade, err
	}
	preset, err := config.Preset(before.Preset)
	if err != nil {
		return upgrade, err
	}
	// The preset is fitted as it would be for this model, and with nothing else asked of it.
	preset.Model.Base = cmp.Or(before.Model.Base, preset.Model.Base)
	defaults, err := fitPreset(w.Corpus(), preset, nil, 0)
	if err != nil {
		return upgrade, err
	}
	after, upgraded, err := file.Upgrade(defaults.Settings, assignments...)
	if err != nil {
		return upgrade, err
	}
	for _, key := range config.Diff(before, after) {
		from, _ := before.Get(key)
		to, _ := after.Get(key)
		upgrade.Changes = append(upgrade.Changes, Change{key, from, to})
	}
	upgrade.Apply = func() error {
		if err := file.Replace(upgraded); err != nil {
			return err
		}
		return w.Configure()
	}
	return upgrade, nil
}
