package engine

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"ddro/assets"
	"ddro/engine/config"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/migrate"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
)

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
// in the user's cache folder. A release with another demo makes another, unless format 1's has been trained.
func Demo() (dir string, err error) {
	root := os.Getenv("DDRO_CACHE")
	if root == "" {
		root, err = os.UserCacheDir()
		if err != nil {
			return "", err
		}
		root = filepath.Join(root, "ddro")
	}
	settings, err := config.Preset(config.DemoPreset)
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
	old := workdir.Dir(filepath.Join(root, migrate.DemoFolder))
	if runs, _ := run.List(old.Runs()); len(runs) > 0 {
		return string(old), nil
	}
	_, err = Init(dir, InitOptions{Preset: config.DemoPreset})
	return dir, err
}

// demoCorpus gives the folder of a workspace's own copy of the embedded collection, which it makes if need
// be, so that a later release may embed another. A read-only workspace gets one that lasts until release.
func demoCorpus(dir workdir.Dir, migrated bool) (folder string, release func(), err error) {
	folder, release = dir.Prepared("demo"), func() {}
	if _, err := os.Stat(folder); err == nil {
		return folder, release, nil
	}
	embedded, err := fs.Sub(assets.Demo, "demo")
	if migrated {
		embedded, err = migrate.DemoCorpus()
	}
	if err != nil {
		return "", nil, err
	}
	failure := prepared.Stage(folder, func(staging string) error { return os.CopyFS(staging, embedded) })
	if _, err := os.Stat(folder); err == nil { // another process may have been first
		return folder, release, nil
	}
	folder, err = os.MkdirTemp("", "ddro-demo-")
	if err != nil {
		return "", nil, failure
	}
	return folder, func() { _ = os.RemoveAll(folder) }, os.CopyFS(folder, embedded)
}
