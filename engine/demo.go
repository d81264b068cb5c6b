package engine

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"ddro/assets"
	"ddro/engine/config"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/workdir"
)

const demoPreset = "demo"

// demoKey identifies the embedded collection.
var demoKey = sync.OnceValues(func() (string, error) {
	var parts []any
	err := fs.WalkDir(assets.Demo, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = assets.Demo.ReadFile(path)
			parts = append(parts, path, string(data))
		}
		return err
	})
	return cache.Key(parts...)[:8], err
})

// Demo returns the demo's workspace, which it makes if need be: under $DDRO_CACHE, or else under ddro
// in the user's cache folder. A release with another demo makes another, and leaves this one.
func Demo() (dir string, err error) {
	root := os.Getenv("DDRO_CACHE")
	if root == "" {
		root, err = os.UserCacheDir()
		if err != nil {
			return "", err
		}
		root = filepath.Join(root, "ddro")
	}
	settings, err := config.Preset(demoPreset)
	if err != nil {
		return "", err
	}
	key, err := demoKey()
	if err != nil {
		return "", err
	}
	dir = filepath.Join(root, "demo-"+cache.Key(key, settings.Assignments())[:8])
	if _, err := os.Stat(filepath.Join(dir, workdir.SettingsFile)); err == nil {
		return dir, nil
	}
	_, err = Init(dir, InitOptions{Preset: demoPreset})
	return dir, err
}

// unpackDemo puts the embedded collection into a workspace's cache, to be read like any other.
func unpackDemo(cacheDir string) (string, error) {
	key, err := demoKey()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cacheDir, "demo-"+key)
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	if err := os.MkdirAll(cacheDir, 0o777); err != nil {
		return "", err
	}
	staging, err := os.MkdirTemp(cacheDir, ".tmp-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	if err := os.CopyFS(staging, assets.Demo); err != nil {
		return "", err
	}
	_ = os.Rename(filepath.Join(staging, "demo"), dir) // another process may have been first
	_, err = os.Stat(dir)
	return dir, err
}
