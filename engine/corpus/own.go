package corpus

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// ExportsFolder is where ddro puts files that would otherwise land among a collection's own.
const ExportsFolder = "ddro-exports"

// isOwn reports whether a folder is one that ddro wrote, and so no part of a collection that it lies
// in: the ExportsFolder, an exported model, a run, a docid table or generated queries.
func isOwn(folder string) bool {
	holds := func(name string) bool {
		_, err := os.Lstat(filepath.Join(folder, name))
		return err == nil
	}
	return filepath.Base(folder) == ExportsFolder || slices.ContainsFunc([]string{"ddro.json", "run.toml", "docids.json", "generator.json"}, holds)
}

// ownFile matches the one text file that a workspace keeps outside such folders: a run's training queries.
var ownFile = regexp.MustCompile(`^learnt-[0-9a-f]{16}\.txt$`)

// Covers reports whether a file that is put into this folder might be taken for part of the collection.
func (c *Corpus) Covers(folder string) bool {
	root, err := os.Stat(c.files.root)
	if err != nil {
		return false
	}
	folder, _ = filepath.Abs(folder) // what cannot be resolved is then not found
	folder, err = filepath.EvalSymlinks(folder)
	for err == nil && !isOwn(folder) {
		if info, err := os.Stat(folder); err == nil && os.SameFile(info, root) {
			return true
		}
		if folder == filepath.Dir(folder) {
			break
		}
		folder = filepath.Dir(folder)
	}
	return false
}
