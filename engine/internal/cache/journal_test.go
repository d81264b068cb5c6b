package cache

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAJournalLosesOnlyTheLineThatWasCutShort(t *testing.T) {
	dir, built := t.TempDir(), 0
	ask := func(keys ...string) {
		j := OpenJournal[string](dir, "kind", "name")
		for _, key := range keys {
			value, err := j.Value(key, func() (string, error) { built++; return key + "\n", nil })
			if value != key+"\n" || err != nil {
				t.Fatalf("%s gave %q, %v", key, value, err)
			}
		}
	}
	ask("a", "b", "a")
	path := filepath.Join(dir, "kind", "name.jsonl")
	info, err := os.Stat(path)
	if err == nil {
		err = os.Truncate(path, info.Size()-3)
	}
	if err != nil {
		t.Fatal(err)
	}
	ask("c", "a", "b")
	ask("a", "b", "c")
	if files, _ := os.ReadDir(filepath.Dir(path)); built != 4 || len(files) != 1 {
		t.Errorf("%d values were built, into %v", built, files)
	}
}
