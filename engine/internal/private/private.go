// Package private keeps what is made from some files as closed to other users as those files are.
package private

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
)

// The permission bits of a file's group, and of everyone else.
const group, others fs.FileMode = 0o070, 0o007

// Mask gives the permissions that something made from these files must not have, in the workspace at
// dir. A file is closed to whoever cannot read it, or cannot enter a folder above it. Folders that are
// above the workspace too do not count, since they hide both alike. A path that is absent is passed over.
func Mask(dir string, paths []string) (mask fs.FileMode) {
	workspace := nearestExisting(dir)
	gid := newFilesGroup(workspace)
	seen := map[string]bool{}
	for above := workspace; !seen[above]; above = filepath.Dir(above) {
		seen[above] = true
	}
	resolved := map[string]string{} // the folders of the paths, with their links followed
	for _, path := range paths {
		path, _ = filepath.Abs(path)
		info, err := os.Lstat(path)
		if err == nil && info.Mode()&fs.ModeSymlink != 0 {
			path, _ = filepath.EvalSymlinks(path)
			info, err = os.Stat(path)
		}
		if err != nil {
			continue
		}
		mask |= closedTo(info, 0o444, gid)
		folder := filepath.Dir(path)
		if resolved[folder] == "" {
			resolved[folder] = nearestExisting(folder)
		}
		for above := resolved[folder]; !seen[above]; above = filepath.Dir(above) {
			seen[above] = true
			if info, err := os.Stat(above); err == nil {
				mask |= closedTo(info, 0o111, gid)
			}
		}
	}
	return mask
}

// closedTo gives the classes of user that lack a right to a file. gid is the group that new files get:
// if the file has another, that group's members count as everyone else.
func closedTo(info fs.FileInfo, right fs.FileMode, gid uint32) (mask fs.FileMode) {
	granted := info.Mode() & right
	if granted&others == 0 {
		mask |= others
	}
	class := others
	if groupOf(info) == gid {
		class = group
	}
	if granted&class == 0 {
		mask |= group
	}
	return mask
}

func groupOf(info fs.FileInfo) uint32 { return info.Sys().(*syscall.Stat_t).Gid }

// newFilesGroup is the group that a file gets when it is made in dir.
func newFilesGroup(dir string) uint32 {
	info, err := os.Stat(dir)
	if err == nil && (info.Mode()&fs.ModeSetgid != 0 || runtime.GOOS == "darwin") {
		return groupOf(info)
	}
	return uint32(os.Getegid())
}

// nearestExisting gives an absolute path, or the nearest folder above it that exists, with its links followed.
func nearestExisting(path string) string {
	for {
		real, err := filepath.EvalSymlinks(path)
		if err == nil {
			return real
		}
		if path == filepath.Dir(path) {
			return path
		}
		path = filepath.Dir(path)
	}
}

var umask sync.Mutex

// Withhold adds a mask to the process's umask, so that it holds for every file and folder that is
// made from now on, whichever package or child process makes it.
func Withhold(mask fs.FileMode) {
	if mask == 0 {
		return
	}
	umask.Lock()
	defer umask.Unlock()
	before := syscall.Umask(int(group | others)) // it can be read only by setting it
	syscall.Umask(before | int(mask))
}

// Revoke takes a mask's permissions from a folder and all in it, if the folder itself has any of them.
// What belongs to another user, or lies on a read-only disk, stays as it is.
func Revoke(folder string, mask fs.FileMode) {
	top, err := os.Stat(folder)
	if err != nil || top.Mode()&mask == 0 {
		return
	}
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && name != "." && entry.Type()&fs.ModeSymlink == 0 {
			if info, err := entry.Info(); err == nil {
				_ = os.Chmod(filepath.Join(folder, name), info.Mode()&^mask)
			}
		}
		return nil
	})
	_ = os.Chmod(folder, top.Mode()&^mask) // last, so that an interrupted walk is made again
}
