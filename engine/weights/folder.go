package weights

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

const maxShards = 1000

// OpenModel opens the weights in a Hugging Face folder, whole or in shards. It prefers safetensors,
// as transformers does.
func OpenModel(dir string) (*File, error) {
	for _, name := range []string{"model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "pytorch_model.bin.index.json"} {
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return nil, err
		case filepath.Ext(name) != ".json":
			return Open(path)
		case info.Size() > maxHeader:
			return nil, fmt.Errorf("%s is past the limit of %d MB for an index of shards", path, maxHeader>>20)
		}
		paths, err := shards(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return open(path, paths...)
	}
	return nil, fmt.Errorf("%s has neither model.safetensors nor pytorch_model.bin, whole or in shards: %w", dir, fs.ErrNotExist)
}

// shards lists the files that an index names. They may be links, as they are in the hub's cache.
func shards(path string) ([]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var index struct {
		Shards map[string]string `json:"weight_map"`
	}
	if err := json.Unmarshal(data, &index); err != nil {
		return nil, truncated(err)
	}
	paths := slices.Compact(slices.Sorted(maps.Values(index.Shards)))
	if len(paths) == 0 || len(paths) > maxShards {
		return nil, fmt.Errorf("weight_map names %d shards, and must name from 1 to %d", len(paths), maxShards)
	}
	for i, name := range paths {
		if !filepath.IsLocal(name) {
			return nil, fmt.Errorf("the shard %.80q is not inside the model's folder", name)
		}
		paths[i] = filepath.Join(filepath.Dir(path), name)
		if info, err := os.Stat(paths[i]); err != nil || !info.Mode().IsRegular() {
			return nil, fmt.Errorf("the shard %.80q is missing: copy or download the folder again", name)
		}
	}
	return paths, nil
}
