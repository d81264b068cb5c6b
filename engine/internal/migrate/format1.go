// Package migrate takes workspaces of older formats to the current one. It alone knows their presets,
// their demo corpus and the hash that named their runs.
//
// Each step replaces one file atomically, and can be taken again, so a kill at any point loses nothing.
// Where a file cannot be written, the step is taken in memory, at every opening.
package migrate

import (
	"archive/zip"
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"strings"

	"ddro/engine/config"
)

//go:embed format1/*.toml
var presetFiles embed.FS

//go:embed format1/demo.zip
var demoArchive []byte

// DemoFolder is the name of format 1's demo in the user's cache.
const DemoFolder = "demo-f078d7e9"

// DemoCorpus is format 1's embedded collection.
func DemoCorpus() (fs.FS, error) {
	return zip.NewReader(bytes.NewReader(demoArchive), int64(len(demoArchive)))
}

// values holds settings as TOML gives them, by key. Unlike a config.Config, it can hold those that
// no longer exist.
type values map[string]any

func (v values) text(key string) string {
	text, _ := v[key].(string)
	return text
}

// presetName is the one that a ddro.toml of format 1 lies over.
func (v values) presetName() string {
	if name := strings.ToLower(strings.TrimSpace(v.text("preset"))); name != "" {
		return name
	}
	return "tiny"
}

// current leaves out the keys that are not settings today.
func (v values) current() values {
	kept := maps.Clone(v)
	maps.DeleteFunc(kept, func(key string, _ any) bool { return !config.IsSetting(key) })
	return kept
}

// layers lays files of format1/ over one another, the last on top.
func layers(names ...string) (values, error) {
	all := values{}
	for _, name := range names {
		path := "format1/" + name + ".toml"
		text, err := presetFiles.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("format 1 had no preset %.40q", name)
		}
		d, err := config.ParseDocument(path, string(text))
		if err != nil {
			return nil, err
		}
		maps.Copy(all, d.Values())
	}
	return all, nil
}

// presetValues gives every setting, past and present, as it was under a preset of format 1.
func presetValues(name string) (values, error) { return layers("added", "tiny", name) }

// Preset gives today's settings as they were under a preset of format 1.
func Preset(name string) (config.Config, error) {
	v, err := presetValues(name)
	if err != nil {
		return config.Config{}, err
	}
	return config.Config{Preset: name}.WithValues(v.current())
}

// retired lists the settings of format 1 that no longer exist.
func retired() (values, error) {
	all, err := layers("tiny")
	maps.DeleteFunc(all, func(key string, _ any) bool { return config.IsSetting(key) })
	return all, err
}
