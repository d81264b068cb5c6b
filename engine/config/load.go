package config

import (
	"fmt"
	"maps"

	"ddro/assets"
)

// DefaultPreset lies beneath a file that names none.
const DefaultPreset = "tiny"

// DemoPreset is made for the embedded corpus.
const DemoPreset = "demo"

// Preset returns a built-in set of settings. The error for an unknown name is a *SettingError.
func Preset(name string) (Config, error) {
	s, _ := find(presetKey)
	accepted, err := s.accept(name)
	if err != nil {
		return Config{}, err
	}
	c := Config{Preset: accepted.(string)}
	path := "presets/" + c.Preset + ".toml"
	text, err := assets.Presets.ReadFile(path)
	if err != nil {
		return Config{}, fmt.Errorf("the preset %s is not built in: %w", c.Preset, err)
	}
	d, err := ParseDocument(path, string(text))
	if err != nil {
		return Config{}, err
	}
	given, err := d.values(nil)
	return given.over(c), err
}

// Load reads a ddro.toml, and takes what it leaves out from the preset that it names. An error
// gives the file and the line.
func Load(path string) (Config, error) {
	d, err := ReadDocument(path)
	if err != nil {
		return Config{}, err
	}
	return d.Config()
}

// Config lays the document over the preset that it names.
func (d *Document) Config() (Config, error) { return d.resolve(nil) }

// Check holds each of the document's values to its setting, whatever the preset has.
func (d *Document) Check() error {
	_, err := d.values(nil)
	return err
}

// values checks the document's settings, except those that assigned replaces.
func (d *Document) values(assigned values) (values, error) {
	given := values{}
	lines := map[string]int{}
	for _, e := range d.entries {
		if first, repeated := lines[e.key]; repeated {
			return nil, d.errorAt(e.line, "%q is set again; remove it here or on line %d", e.key, first)
		}
		lines[e.key] = e.line
		if e.key == FormatKey || e.key == DefaultsKey {
			continue
		}
		s, err := lookUp(e.key)
		if _, replaced := assigned[s.key]; err == nil && !replaced {
			given[s.key], err = s.accept(e.value)
		}
		if err != nil {
			return nil, d.errorAt(e.line, "%v", err)
		}
	}
	for _, h := range d.headers {
		if !isSection(h.key) {
			return nil, d.errorAt(h.line, "%.80q is not a section; did you mean [%s]?", h.key, nearestSection(h.key))
		}
	}
	maps.Copy(given, assigned)
	return given, nil
}

// resolve lays the document over its preset, and assigned over both.
func (d *Document) resolve(assigned values) (Config, error) {
	given, err := d.values(assigned)
	if err != nil {
		return Config{}, err
	}
	name, named := given[presetKey].(string)
	if !named {
		name = DefaultPreset
	}
	c, err := Preset(name)
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", d.path, err)
	}
	c = given.over(c)
	switch conflict := c.conflict(); {
	case conflict == nil:
		return c, nil
	case len(assigned) > 0:
		return Config{}, conflict
	default:
		return Config{}, d.errorAt(d.lineOf(conflict), "%v", conflict)
	}
}
