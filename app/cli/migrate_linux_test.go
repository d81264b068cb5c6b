package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// withoutWriting leaves only the cache of a workspace open to writing, for the rest of the test. Root
// may write anywhere, so the test's thread also takes another user's rights to files.
func withoutWriting(t *testing.T, dir string) {
	t.Helper()
	chmodFolders := func(mode fs.FileMode) {
		ok(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() || entry.Name() == "cache" {
				return err
			}
			return os.Chmod(path, mode)
		}))
	}
	cache := filepath.Join(dir, "cache")
	ok(t, os.Mkdir(cache, 0o777))
	ok(t, os.Chmod(cache, 0o777))
	ok(t, os.Chmod(filepath.Dir(dir), 0o755))
	chmodFolders(0o555)
	runtime.LockOSThread()
	const nobody = 65534
	_ = unix.Setfsuid(nobody) // which does nothing unless this is root
	t.Cleanup(func() {
		_ = unix.Setfsuid(os.Getuid())
		runtime.UnlockOSThread()
		chmodFolders(0o755)
	})
}

func TestAReadOnlyWorkspaceIsMigratedInMemory(t *testing.T) {
	for _, name := range []string{"trials", "sparse", "demo"} {
		t.Run(name, func(t *testing.T) {
			dir, said := oldWorkspace(t, name)
			withoutWriting(t, dir)
			answersAsBefore(t, dir, said)
			for _, file := range append(runIDs(t, dir), "ddro.toml") {
				if strings.Contains(read(t, dir, file), "format = 2") {
					t.Errorf("%s was written", file)
				}
			}
		})
	}
}
