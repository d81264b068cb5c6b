// Package output writes a command's files, and replaces none that the user made or changed.
package output

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// A File is one that is to be written.
type File struct {
	Path    string
	Content []byte
}

// A Ledger is a folder that remembers what was written where. Without it, every file counts as the user's.
type Ledger string

// Write writes all the files, or none if one would replace a file of the user's. force allows that.
func (l Ledger) Write(files []File, force bool) error {
	for _, file := range files {
		if !force && !l.mayWrite(file) {
			return fmt.Errorf("%s exists, and is not as this workspace wrote it: name another folder, or add --force to replace it", file.Path)
		}
	}
	for _, file := range files {
		if err := os.MkdirAll(filepath.Dir(file.Path), 0o777); err != nil {
			return err
		}
		if err := replace(file); err != nil {
			return err
		}
		// A read-only workspace remembers nothing, and so errs on the safe side.
		if os.MkdirAll(string(l), 0o777) == nil {
			_ = os.WriteFile(l.entry(file.Path), digest(file.Content), 0o666)
		}
	}
	return nil
}

// replace keeps an earlier file's permissions only as far as the umask allows, since the data may have been closed since.
func replace(file File) error {
	mode := os.FileMode(0o666)
	if info, err := os.Stat(file.Path); err == nil {
		mode = info.Mode().Perm()
	}
	pending, err := renameio.NewPendingFile(file.Path, renameio.WithPermissions(mode))
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	if _, err := pending.Write(file.Content); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

// mayWrite reports whether nothing would be lost: the path is free, or holds this very content, or
// holds what was last written there.
func (l Ledger) mayWrite(file File) bool {
	info, err := os.Lstat(file.Path)
	if err != nil {
		return true // it is absent, or else writing reports what is wrong
	}
	if !info.Mode().IsRegular() {
		return false
	}
	present, err := os.ReadFile(file.Path)
	if err != nil {
		return false
	}
	recorded, _ := os.ReadFile(l.entry(file.Path))
	return bytes.Equal(present, file.Content) || bytes.Equal(digest(present), recorded)
}

// entry is the ledger's file for a path.
func (l Ledger) entry(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return filepath.Join(string(l), string(digest([]byte(path))))
}

func digest(data []byte) []byte { return fmt.Appendf(nil, "%x", sha256.Sum256(data)) }
