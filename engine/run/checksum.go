package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"ddro/engine/weights"
)

const (
	checksumsFile = "checksums.json"
	weightsFile   = "model.safetensors"
	shapeFile     = "config.json"
)

// ErrDamaged means that a checkpoint's files are not as they were saved.
var ErrDamaged = errors.New("is damaged")

// checksums is the content of a checksumsFile.
type checksums struct {
	Format int                 `json:"format"`
	Files  map[string]checksum `json:"files"`
}

type checksum struct {
	Bytes  int64  `json:"bytes"`
	CRC32C uint32 `json:"crc32c"`
}

// A fileVersion tells a file from what it was before it was written to.
type fileVersion struct {
	path            string
	bytes, modified int64
}

// summed holds a checksum for each fileVersion, so that a process reads a file for it only once. None
// is cached on the disk, since a failing disk changes a file and leaves its time.
var summed sync.Map

func sum(path string) (checksum, error) {
	info, err := os.Stat(path)
	if err != nil {
		return checksum{}, err
	}
	version := fileVersion{path, info.Size(), info.ModTime().UnixNano()}
	if known, ok := summed.Load(version); ok {
		return known.(checksum), nil
	}
	found, err := readSum(path)
	if err == nil {
		summed.Store(version, found)
	}
	return found, err
}

func readSum(path string) (checksum, error) {
	file, err := os.Open(path)
	if err != nil {
		return checksum{}, err
	}
	hash := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	size, err := io.Copy(hash, file)
	return checksum{size, hash.Sum32()}, errors.Join(err, file.Close())
}

// writeChecksums records those of the files in a checkpoint's folder.
func writeChecksums(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	sums := checksums{Format: format, Files: map[string]checksum{}}
	for _, entry := range entries {
		if !entry.Type().IsRegular() || entry.Name() == checksumsFile {
			continue
		}
		sums.Files[entry.Name()], err = readSum(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
	}
	return writeJSON(filepath.Join(dir, checksumsFile), sums)
}

// check compares the checkpoint's model, or all its files, with what was saved.
func (c Checkpoint) check(all bool) error {
	path := filepath.Join(c.Dir, checksumsFile)
	data, err := readSmall(path)
	if errors.Is(err, fs.ErrNotExist) {
		return c.checkStructure()
	}
	if err != nil {
		return err
	}
	var saved checksums
	if err := json.Unmarshal(data, &saved); err != nil {
		return fmt.Errorf("%s cannot be read: %w", path, err)
	}
	for _, name := range slices.Sorted(maps.Keys(saved.Files)) {
		if !all && name != weightsFile && name != shapeFile {
			continue
		}
		path, want := filepath.Join(c.Dir, filepath.Base(name)), saved.Files[name]
		found, err := sum(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("%s is missing", path)
		case err != nil:
			return err
		case found.Bytes != want.Bytes:
			return fmt.Errorf("%s has %d bytes, and %d were saved", path, found.Bytes, want.Bytes)
		case found != want:
			return fmt.Errorf("%s does not have the checksum that it was saved with", path)
		}
	}
	return nil
}

// checkStructure is for a checkpoint that has no checksums. It finds weights that are missing or cut short.
func (c Checkpoint) checkStructure() error {
	path := filepath.Join(c.Dir, weightsFile)
	file, err := weights.Open(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s is missing", path)
	case errors.Is(err, fs.ErrPermission):
		return err
	case err != nil:
		return fmt.Errorf("%s is cut short or garbled", path)
	}
	file.Close()
	return nil
}

// WeightsKey identifies the content of the checkpoint's weights.
func (c Checkpoint) WeightsKey() (string, error) {
	found, err := sum(filepath.Join(c.Dir, weightsFile))
	return fmt.Sprint(found), err
}

// CheckModel gives an error that matches ErrDamaged unless a checkpoint's model is as it was saved.
func (r *Run) CheckModel(c Checkpoint) error { return r.damage(c, c.check(false)) }

// CheckState is CheckModel for all that resuming reads.
func (r *Run) CheckState(c Checkpoint) error { return r.damage(c, c.check(true)) }

// damage puts a checkpoint's fault in words, with what the user can do.
func (r *Run) damage(c Checkpoint, fault error) error {
	if fault == nil || errors.Is(fault, fs.ErrPermission) {
		return fault
	}
	r = r.Whole()
	remedy := "restore it from a backup, or "
	for _, other := range []*Run{r, r.AtLast()} {
		if o, saved := other.Best(); saved && o != c && o.check(false) == nil {
			remedy = fmt.Sprintf("step %d is sound, and can be used as --run %s; or ", o.Step, other.ID)
		}
	}
	again := `run "ddro train"`
	if r.Kind == Taught {
		again = `run "ddro teach"`
	} else if !r.Kind.TrainedHere() {
		again = "import it again"
	}
	return fmt.Errorf("step %d of %s %w: %w; %sremove the run with \"ddro runs rm %[2]s\" and %[6]s", c.Step, r.ID, ErrDamaged, fault, remedy, again)
}
