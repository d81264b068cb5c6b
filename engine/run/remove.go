package run

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// ErrDeleted means that a run's folder went while it was being trained.
var ErrDeleted = errors.New("the run's folder was deleted while it trained")

// Remove deletes runs, in their order. If a process is training one, it fails with ErrBusy and deletes
// none. A folder is renamed first, so that a reader finds it whole or not at all.
func Remove(runs ...*Run) error {
	var locks []*flock.Flock
	var doomed []string
	var err error
	for _, r := range runs {
		var lock *flock.Flock
		lock, err = r.lock()
		if err != nil {
			break
		}
		locks = append(locks, lock)
	}
	for i := 0; i < len(runs) && err == nil; i++ {
		doomed = append(doomed, temporaryBeside(runs[i].Dir))
		err = os.Rename(runs[i].Dir, doomed[i])
	}
	for _, lock := range locks {
		err = errors.Join(err, lock.Close()) // NFS deletes no folder with an open file
	}
	for _, dir := range doomed {
		err = errors.Join(err, os.RemoveAll(dir))
	}
	return err
}

// Size is the bytes that the run's files hold.
func (r *Run) Size() (bytes int64) {
	// What vanishes meanwhile, as a checkpoint may, takes no room.
	_ = filepath.WalkDir(r.Dir, func(_ string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

// setAside makes way for a new run in dir, if a folder with no manifest stands there. That may hold
// checkpoints, so it is kept under another name.
func setAside(dir string) error {
	if !exists(dir) || !isRemnant(dir) {
		return nil
	}
	err := os.Rename(dir, dir+".remnant-"+rand.Text()[:6])
	if errors.Is(err, fs.ErrNotExist) {
		return nil // another process was first
	}
	return err
}

// deleted reports whether the log that the attempt writes is no longer the run's.
func (a *Attempt) deleted() bool {
	now, err := os.Stat(a.run.path(eventsFile))
	return errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(now, a.logInfo)
}
