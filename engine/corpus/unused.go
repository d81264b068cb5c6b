package corpus

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Unused returns the visible files in the collection's folder that were not read, relative to it.
// A folder in which nothing was read stands for its files, and ends in a slash. The paths in
// except are left out.
func (c *Corpus) Unused(except ...string) []string {
	read, entered := map[string]bool{}, map[string]bool{}
	paths := slices.Clone(c.files.documents)
	for _, file := range c.summary.Report.Files {
		if file.Role != "documents" {
			paths = append(paths, file.Path)
		}
	}
	for _, path := range paths {
		read[path] = true
		for folder := filepath.Dir(path); !entered[folder]; folder = filepath.Dir(folder) {
			entered[folder] = true
		}
	}
	var unused []string
	var visit func(folder, prefix string)
	visit = func(folder, prefix string) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			path, name := filepath.Join(folder, entry.Name()), prefix+entry.Name()
			switch {
			case read[path] || isHidden(entry.Name()):
			case entered[path]:
				visit(path, name+"/")
			case slices.Contains(except, path):
			case entry.IsDir():
				unused = append(unused, name+"/")
			default:
				unused = append(unused, strings.ToValidUTF8(name, "\ufffd"))
			}
		}
	}
	visit(c.files.root, "")
	return unused
}
