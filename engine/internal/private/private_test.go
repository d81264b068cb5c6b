package private

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestMask(t *testing.T) {
	for _, c := range []struct {
		name         string
		folder, file fs.FileMode
		workspace    string
		want         fs.FileMode
	}{
		{"open", 0o755, 0o644, "w", 0},
		{"a private file", 0o755, 0o600, "w", 0o077},
		{"a file for the group", 0o755, 0o640, "w", 0o007},
		{"a private folder", 0o700, 0o644, "w", 0o077},
		{"a folder that cannot be listed", 0o711, 0o644, "w", 0},
		{"a private folder that hides the workspace too", 0o700, 0o644, "data/w", 0},
	} {
		root := t.TempDir()
		folder, file, link := filepath.Join(root, "data"), filepath.Join(root, "data", "corpus.tsv"), filepath.Join(root, "link.tsv")
		err := errors.Join(os.Mkdir(folder, 0o700), os.WriteFile(file, nil, 0o600), os.Chmod(file, c.file), os.Chmod(folder, c.folder), os.Symlink(file, link))
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{file, link} {
			if got := Mask(filepath.Join(root, c.workspace), []string{path, filepath.Join(root, "absent")}); got != c.want {
				t.Errorf("%s, as %s: got %o, want %o", c.name, filepath.Base(path), got, c.want)
			}
		}
	}
}
