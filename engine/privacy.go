package engine

import (
	"os"
	"path/filepath"
	"slices"

	"ddro/engine/config"
	"ddro/engine/exchange"
	"ddro/engine/internal/private"
	"ddro/engine/internal/workdir"
)

// keepPrivate closes all that a workspace has made, or will make, to whoever cannot read its collection.
func keepPrivate(dir workdir.Dir, collection []string) {
	mask := private.Mask(string(dir), collection)
	private.Withhold(mask)
	for _, folder := range []string{dir.Cache(), dir.Prepared(""), dir.Runs()} {
		private.Revoke(folder, mask)
	}
}

// keepInputsPrivate closes what is made from now on to whoever cannot read the files that the settings name.
func keepInputsPrivate(dir workdir.Dir, c config.Config) {
	var paths []string
	for _, path := range c.Paths(config.Keys()) {
		if !path.IsModel {
			paths = append(paths, dir.Resolve(path.Name))
		}
	}
	private.Withhold(private.Mask(string(dir), paths))
}

// keepImportPrivate does so for the files of an import.
func keepImportPrivate(dir string, o exchange.ImportOptions) {
	paths := slices.DeleteFunc([]string{o.Source, o.Docids, o.TestSet}, func(path string) bool { return path == "" })
	inside, _ := os.ReadDir(o.Source) // a file, or a name on the hub, has none
	for _, entry := range inside {
		paths = append(paths, filepath.Join(o.Source, entry.Name()))
	}
	if workspace, err := filepath.Abs(dir); err == nil {
		private.Withhold(private.Mask(workspace, paths))
	}
}
