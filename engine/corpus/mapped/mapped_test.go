package mapped

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var format = Format{"numbers", 2}

// reopen checks the file's content and reports whether it had to be built.
func reopen(t *testing.T, path string, format Format, key string) (built bool) {
	t.Helper()
	file, err := Open(path, format, key, func(w *Writer) error {
		built = true
		Put(w, "bytes", []byte(key))
		Put(w, "none", []uint32(nil))
		Put(w, "numbers", []uint64{1, 1 << 40})
		Append(w, []uint64{3})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	if string(Section[byte](file, "bytes")) != key || len(Section[uint32](file, "none")) != 0 ||
		!slices.Equal(Section[uint64](file, "numbers"), []uint64{1, 1 << 40, 3}) {
		t.Fatal("the sections are not as written")
	}
	return built
}

func TestBuildsOnlyWhenStale(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cache", "f")
	got := []bool{
		reopen(t, path, Format{"numbers", 1}, "a"), reopen(t, path, format, "a"),
		reopen(t, path, format, "a"), reopen(t, path, format, "b"),
	}
	if !slices.Equal(got, []bool{true, true, false, true}) {
		t.Errorf("built for (none, older, same, other key): %v", got)
	}
	_, err := Open(path, Format{"numbers", 1}, "b", nil)
	if err == nil || !strings.Contains(err.Error(), "numbers format 2 is newer") {
		t.Error(err)
	}
}

func TestDamageIsRepaired(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	reopen(t, path, format, "a")
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	flipped := slices.Clone(whole)
	flipped[25] ^= 1
	for i, damaged := range [][]byte{nil, whole[:20], whole[:len(whole)-1], flipped} {
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if !reopen(t, path, format, "a") {
			t.Errorf("damage %d went unseen", i)
		}
	}
}

func TestFailedBuildLeavesTheOldFileAndNothingElse(t *testing.T) {
	folder := t.TempDir()
	path, fault := filepath.Join(folder, "f"), errors.New("fault")
	reopen(t, path, format, "a")
	if err := os.WriteFile(filepath.Join(folder, ".f123"), []byte("from a killed build"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(path, format, "b", func(*Writer) error { return fault }); !errors.Is(err, fault) {
		t.Error(err)
	}
	if entries, _ := os.ReadDir(folder); len(entries) != 2 || reopen(t, path, format, "a") {
		t.Errorf("want the old file and its lock, got %v", entries)
	}
}
