package corpus

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestCoversWhereANewFileWouldBeRead(t *testing.T) {
	root := t.TempDir()
	notes := filepath.Join(root, "notes")
	err := errors.Join(os.MkdirAll(notes+"/more", 0o777), os.Mkdir(notes+"/"+ExportsFolder, 0o777), os.Symlink(notes+"/more", root+"/link"),
		os.WriteFile(notes+"/tea.md", []byte("steep the leaves"), 0o666), os.WriteFile(notes+"/more/rice.md", []byte("rinse the grains"), 0o666))
	if err != nil {
		t.Fatal(err)
	}
	c, err := Open(Source{Path: notes}, t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = c.Close() }()
	for folder, want := range map[string]bool{"notes": true, "notes/more": true, "link": true, "notes/" + ExportsFolder: false, ".": false} {
		if c.Covers(filepath.Join(root, folder)) != want {
			t.Errorf("%s: want %v", folder, want)
		}
	}
}
