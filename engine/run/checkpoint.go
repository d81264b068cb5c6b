package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// ErrNoCheckpoint means that a run has not saved a best checkpoint yet.
var ErrNoCheckpoint = errors.New("has no checkpoint yet")

// Checkpoint is a folder that never changes once a pointer names it.
type Checkpoint struct {
	Dir  string
	Step int
}

// pointer is the file checkpoints/best or checkpoints/latest.
type pointer struct {
	Format int    `json:"format"`
	Step   int    `json:"step"`
	Folder string `json:"folder"`
}

// Best returns the checkpoint that scored best on dev or, for a run from AtLast, the last.
func (r *Run) Best() (Checkpoint, bool) {
	c, err := r.readPointer(r.chosenPointer())
	return c, err == nil
}

// Latest returns the checkpoint to resume from.
func (r *Run) Latest() (Checkpoint, bool) {
	c, err := r.readPointer(latestPointer)
	return c, err == nil
}

// LoadBest calls load with the best checkpoint, unless that is damaged. If it fails and a trainer has
// saved a better one meanwhile, and so may have pruned the first, it is called again with that.
func (r *Run) LoadBest(load func(Checkpoint) error) error {
	for {
		c, err := r.readPointer(r.chosenPointer())
		if err != nil {
			return err
		}
		err = r.CheckModel(c)
		if err == nil {
			err = load(c)
		}
		if err == nil {
			return nil
		}
		if now, _ := r.Best(); now == c {
			return err
		}
	}
}

func (r *Run) checkpointPath(name string) string { return filepath.Join(r.Dir, checkpointsDir, name) }

func (r *Run) readPointer(name string) (Checkpoint, error) {
	path := r.checkpointPath(name)
	data, err := readSmall(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Checkpoint{}, fmt.Errorf("run %s %w", r.ID, ErrNoCheckpoint)
	} else if err != nil {
		return Checkpoint{}, err
	}
	var p pointer
	err = json.Unmarshal(data, &p)
	if p.Format > format {
		return Checkpoint{}, checkFormat(path, p.Format, format)
	}
	if err != nil || p.Format < 1 || !isFolderName(p.Folder) {
		return Checkpoint{}, fmt.Errorf(`%s is damaged: it should read like {"format":%d,"step":100,"folder":"100"}; mend it, or delete it to give up its checkpoint`, path, format)
	}
	return Checkpoint{Dir: r.checkpointPath(p.Folder), Step: p.Step}, nil
}

// pointedAt returns the folders that the pointers name.
func (r *Run) pointedAt() (dirs []string, err error) {
	for _, name := range []string{bestPointer, latestPointer} {
		if c, err := r.readPointer(name); err == nil {
			dirs = append(dirs, c.Dir)
		} else if !errors.Is(err, ErrNoCheckpoint) {
			return nil, err
		}
	}
	return dirs, nil
}

// Save has write fill an empty folder, and makes that the latest checkpoint, and the best too if
// asked. After an error, or a kill at any moment, both pointers name whole checkpoints.
//
// The checkpoints that this one replaces stay until the next Save or Close, for readers that are
// loading them.
func (a *Attempt) Save(step int, best bool, write func(dir string) error) error {
	if a.deleted() {
		return ErrDeleted
	}
	if err := a.save(step, best, write); err != nil {
		return fmt.Errorf("saving step %d of run %s (earlier checkpoints are unharmed): %w", step, a.run.ID, err)
	}
	return nil
}

func (a *Attempt) save(step int, best bool, write func(dir string) error) error {
	r := a.run
	if err := a.flushLog(); err != nil {
		return err
	}
	if err := os.Mkdir(r.path(checkpointsDir), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := r.prune(); err != nil {
		return err
	}
	// What is left under this step's name is named by a pointer, and must not change.
	folder := strconv.Itoa(step)
	for n := 2; exists(r.checkpointPath(folder)); n++ {
		folder = fmt.Sprintf("%d.%d", step, n)
	}
	fill := func(dir string) error {
		if err := write(dir); err != nil {
			return err
		}
		return writeChecksums(dir)
	}
	if err := writeFolder(r.checkpointPath(folder), fill); err != nil {
		return err
	}
	// Best moves first: a resume from the older latest comes this way again, whereas one from the
	// newer would never learn that it was the best.
	pointers := []string{latestPointer}
	if best {
		pointers = []string{bestPointer, latestPointer}
	}
	for _, name := range pointers {
		if err := writeJSON(r.checkpointPath(name), pointer{format, step, folder}); err != nil {
			return err
		}
		if err := flush(r.path(checkpointsDir)); err != nil {
			return err
		}
	}
	return nil
}

// flushLog puts the log on the disk, so that no checkpoint is ahead of it after a power cut.
func (a *Attempt) flushLog() error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.log == nil {
		return os.ErrClosed
	}
	return a.log.file.Sync()
}

// prunable matches checkpoints and temporaries, and so spares what a user has put beside them.
var prunable = regexp.MustCompile(`^(\d+(\.\d+)?|\.tmp-.*|\.(best|latest)\d+)$`)

// prune deletes the checkpoints that no pointer names. Each is renamed first, so that a reader
// finds it whole or not at all.
func (r *Run) prune() error {
	keep, err := r.pointedAt()
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(r.path(checkpointsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		path := r.checkpointPath(entry.Name())
		if slices.Contains(keep, path) || !prunable.MatchString(entry.Name()) {
			continue
		}
		// NFS refuses to delete what a reader has open. The next pruning tries again.
		if doomed := temporaryBeside(path); os.Rename(path, doomed) == nil {
			_ = os.RemoveAll(doomed)
		}
	}
	return nil
}
