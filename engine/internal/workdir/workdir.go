// Package workdir says where things lie in a workspace's folder, and finds the files and models that
// its settings name.
package workdir

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ddro/engine/config"
	"ddro/engine/hub"
	"ddro/engine/internal/cache"
	"ddro/engine/progress"
)

const (
	// SettingsFile is the file that makes a folder a workspace.
	SettingsFile = "ddro.toml"
	// ImportedCollection stands in for a corpus in a workspace that an import made.
	ImportedCollection = "prepared/collection"
)

// Textless reports whether the documents are only the docids of an imported table.
func Textless(c config.Config) bool { return c.Data.Path == ImportedCollection }

// A Dir is a workspace's folder, as an absolute path.
type Dir string

// Path is that of something inside the folder.
func (d Dir) Path(parts ...string) string {
	return filepath.Join(append([]string{string(d)}, parts...)...)
}

// Settings is the path of the SettingsFile.
func (d Dir) Settings() string { return d.Path(SettingsFile) }

// Cache is the folder of all that can be made again.
func (d Dir) Cache() string { return d.Path("cache") }

// Runs is the folder that holds a folder for each run.
func (d Dir) Runs() string { return d.Path("runs") }

// Prepared is the folder of a docid table, or of generated queries.
func (d Dir) Prepared(name string) string { return d.Path("prepared", name) }

// OnHub reports whether a name is that of a file on the Hugging Face hub.
func OnHub(name string) bool { return strings.HasPrefix(name, "hf://") }

// Resolve starts a setting's relative path at the workspace. A hub file's name is left as it is.
func (d Dir) Resolve(path string) string {
	if path == "" || filepath.IsAbs(path) || OnHub(path) {
		return path
	}
	return d.Path(path)
}

// Model finds the model that a setting names: a folder, from the workspace, or else a hub name.
func (d Dir) Model(ctx context.Context, name string, report progress.Reporter) (string, error) {
	if d.HasFolder(name) {
		return d.Resolve(name), nil
	}
	return hub.Model(ctx, name, report.Download)
}

// Encoder is Model for one that may be a BERT.
func (d Dir) Encoder(ctx context.Context, name string, report progress.Reporter) (string, error) {
	if d.HasFolder(name) {
		return d.Resolve(name), nil
	}
	return hub.Encoder(ctx, name, report.Download)
}

// HasFolder reports whether a model's name is that of a folder.
func (d Dir) HasFolder(name string) bool {
	info, err := os.Stat(d.Resolve(name))
	return err == nil && info.IsDir()
}

// File finds the file that a setting names, here or on the hub.
func (d Dir) File(ctx context.Context, name string, report progress.Reporter) (string, error) {
	return hub.File(ctx, d.Resolve(name), report.Download)
}

// Digest identifies the content of the file that a setting names. A hub file is known by its name.
func (d Dir) Digest(setting, name string) (string, error) {
	if name == "" || OnHub(name) {
		return name, nil
	}
	digest, err := cache.Digest(d.Cache(), d.Resolve(name))
	if err != nil {
		return "", fmt.Errorf("%s: %w", setting, err)
	}
	return digest, nil
}
