package corpus

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func locate(path, setting string) (absolute string, isFolder bool, err error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, fmt.Errorf("%s: %w; check %s", path, fs.ErrNotExist, setting)
	}
	if err != nil {
		return "", false, err
	}
	absolute, err = filepath.Abs(path)
	return absolute, info.IsDir(), err
}

// list returns a folder's visible entries, without any .gz that stands beside its unpacked copy,
// and without what ddro wrote.
func list(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		_, unpacked := slices.BinarySearch(paths, strings.TrimSuffix(path, ".gz"))
		own := entry.IsDir() && isOwn(path) || ownFile.MatchString(entry.Name())
		if !isHidden(entry.Name()) && !unpacked && !own {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// walk returns the visible files under a folder. Links to folders are not followed.
func walk(folder string) ([]string, error) {
	entries, err := list(folder)
	if err != nil {
		return nil, err
	}
	var found []string
	for _, path := range entries {
		info, err := os.Lstat(path)
		if err != nil {
			return nil, err
		}
		inside := []string{path}
		if info.IsDir() {
			inside, err = walk(path)
		}
		if err != nil {
			return nil, err
		}
		found = append(found, inside...)
	}
	return found, nil
}

// listAll returns the entries of those paths that are folders and can be read.
func listAll(paths []string) (inside []string) {
	for _, path := range keep(paths, isFolder) {
		entries, _ := list(path)
		inside = append(inside, entries...)
	}
	return inside
}

func keep(paths []string, wanted func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !wanted(path) })
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func not(is func(string) bool) func(string) bool { return func(path string) bool { return !is(path) } }

func isUnder(folder, path string) bool {
	return strings.HasPrefix(path, folder+string(filepath.Separator))
}
