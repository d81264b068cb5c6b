package prepared

import (
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Stage has fill write an empty folder, and renames that to dir, which so appears whole or not at all.
func Stage(dir string, fill func(staging string) error) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return err
	}
	parent, err := os.MkdirTemp(filepath.Dir(dir), ".tmp-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(parent) }()
	staging := filepath.Join(parent, filepath.Base(dir)) // unlike its parent, open to the user's group
	if err := os.Mkdir(staging, 0o777); err != nil {
		return err
	}
	if err := fill(staging); err != nil {
		return err
	}
	return os.Rename(staging, dir)
}

// WriteFiles writes files into a folder, and flushes them to the disk.
func WriteFiles(dir string, files map[string][]byte) error {
	for name, data := range files {
		if err := renameio.WriteFile(filepath.Join(dir, name), data, 0o666, renameio.WithTempDir(dir)); err != nil {
			return err
		}
	}
	return nil
}
