package hub

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	incomplete = ".incomplete"
	ownedBy    = ".ddro-" // between a blob's name and the random name of the process that writes it
)

// A partial is a download in progress. Each process writes a file of its own, because on some
// cluster file systems every caller gets the lock.
type partial struct {
	*os.File
	blob string
}

// openPartial starts with the bytes that an earlier download of the blob left, if any.
func openPartial(blob string) (*partial, error) {
	path := blob + ownedBy + rand.Text()[:8] + incomplete
	claimed := os.Rename(blob+incomplete, path) == nil
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	p := &partial{file, blob}
	if !claimed {
		p.copyLongest()
	}
	return p, nil
}

// others lists the files of other processes, which were killed or are still at work.
func (p *partial) others() (paths []string) {
	entries, _ := os.ReadDir(filepath.Dir(p.blob))
	for _, entry := range entries {
		path := filepath.Join(filepath.Dir(p.blob), entry.Name())
		if strings.HasPrefix(path, p.blob+ownedBy) && path != p.Name() {
			paths = append(paths, path)
		}
	}
	return paths
}

// copyLongest copies another process's bytes. If it fails they are downloaded instead.
func (p *partial) copyLongest() {
	longest, size := "", int64(0)
	for _, path := range p.others() {
		if info, err := os.Stat(path); err == nil && info.Size() > size {
			longest, size = path, info.Size()
		}
	}
	if source, err := os.Open(longest); err == nil {
		_, _ = io.Copy(p.File, source)
		_ = source.Close()
	}
}

// finish makes the file the blob, and deletes the other processes' files.
func (p *partial) finish() error {
	if err := errors.Join(p.Sync(), p.Close()); err != nil {
		return err
	}
	err := os.Rename(p.Name(), p.blob)
	if errors.Is(err, fs.ErrNotExist) && isFile(p.blob) {
		return nil // another process finished first
	} else if err != nil {
		return err
	}
	for _, path := range p.others() {
		_ = os.Remove(path)
	}
	return nil
}

// leave keeps the bytes for the next download to resume from.
func (p *partial) leave() {
	size, _ := p.Seek(0, io.SeekEnd)
	_ = p.Close()
	if size == 0 || os.Rename(p.Name(), p.blob+incomplete) != nil {
		_ = os.Remove(p.Name())
	}
}
