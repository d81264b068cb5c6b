package catalog

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/internal/cache"
	"ddro/engine/run"
)

const (
	generatorKey = "pseudo.generator"
	teacherKey   = "ddro.teacher"
	negativesKey = "ddro.negatives_from"
)

// inputPaths lists those of some settings that name a file, a model or a system.
func inputPaths(s config.Config, keys []string) []config.Path {
	paths := s.Paths(keys)
	if system := s.DDRO.NegativesSystem(); system != "" && slices.Contains(keys, negativesKey) {
		paths = append(paths, config.Path{Key: negativesKey, Name: system})
	}
	return paths
}

// identifyInputs identifies, by setting, what some settings name.
func identifyInputs(s config.Config, keys []string, identify func(config.Path) (string, error)) (map[string]string, error) {
	inputs := map[string]string{}
	for _, path := range inputPaths(s, keys) {
		digest, err := identify(path)
		if err != nil {
			return nil, err
		}
		if digest != "" {
			inputs[path.Key] = digest
		}
	}
	return inputs, nil
}

// identifier identifies what a setting names as it is now. It gives "" where the name says it all.
func (c *Catalog) identifier(l *listing) func(config.Path) (string, error) {
	return func(path config.Path) (string, error) {
		switch {
		case path.IsModel:
			return c.modelDigest(path, l)
		case path.Key == teacherKey || path.Key == negativesKey:
			system, err := c.system(path.Key, path.Name, l)
			return system.Key, err
		}
		return c.dir.Digest(path.Key, path.Name)
	}
}

// current reports whether today's data and files would give this very run.
func (c *Catalog) current(r *run.Run, l *listing) bool {
	if r.Key == "" || !r.Kind.TrainedHere() || c.ChangedData(r) != "" {
		return false
	}
	inputs, err := identifyInputs(r.Settings, shapeKeys(r.Kind, r.Settings), func(path config.Path) (string, error) {
		return l.inputs.Get(path, func() (string, error) { return c.identifier(l)(path) })
	})
	return err == nil && maps.Equal(inputs, r.Inputs)
}

// modelFile matches the configuration, the weights and the tokenizer of a model, or of one of its layers.
var modelFile = regexp.MustCompile(`^((.*config.*|tokenizer|added_tokens|modules)\.json|vocab\.txt|.*\.model|model.*\.safetensors|pytorch_model.*\.bin)$`)

// layerFolder matches where a sentence encoder keeps a layer, as in 2_Dense.
var layerFolder = regexp.MustCompile(`^\d+_`)

// modelDigest identifies a local model by its content. One on the hub is known by its name. A folder
// that has gone is taken to be as the newest run found it, since trained runs need it no more.
func (c *Catalog) modelDigest(path config.Path, l *listing) (string, error) {
	folder := c.dir.Resolve(path.Name)
	if info := stat(folder); info == nil || !info.IsDir() {
		for _, r := range slices.Backward(l.runs) {
			if digest := r.Inputs[path.Key]; digest != "" && slices.Contains(r.Settings.Paths([]string{path.Key}), path) {
				return digest, nil
			}
		}
		return "", nil
	}
	var parts []any
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && !layerFolder.MatchString(name):
			return fs.SkipDir
		case entry.IsDir() || !modelFile.MatchString(entry.Name()):
			return nil
		}
		digest, err := c.dir.Digest(path.Key, filepath.Join(folder, name))
		parts = append(parts, name, digest)
		return err
	})
	return cache.Key(parts...), err
}

func (c *Catalog) isBuiltIn(name string) bool {
	return slices.Contains(c.builtIn, strings.ToLower(name))
}
