package run

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

const (
	// ManifestFormat is the version of run.toml.
	ManifestFormat = 2
	// format is the version of every other file that this package stores.
	format = 1
)

const (
	manifestFile   = "run.toml"
	eventsFile     = "events.jsonl"
	lockFile       = "lock"
	heartbeatFile  = "heartbeat"
	stopFile       = "stop"
	jobFile        = "job"
	checkpointsDir = "checkpoints"
	bestPointer    = "best"
	latestPointer  = "latest"

	// maxRecordBytes bounds a manifest, a pointer, a heartbeat and a line of the event log.
	maxRecordBytes = 1 << 20
)

func checkFormat(path string, found, newest int) error {
	switch {
	case found > newest:
		return fmt.Errorf("%s has format %d, and this ddro reads up to format %d: upgrade ddro", path, found, newest)
	case found < 1:
		return fmt.Errorf("%s is damaged: it has no format version", path)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func readSmall(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxRecordBytes+1))
	if len(data) > maxRecordBytes {
		err = fmt.Errorf("%s is over the limit of %d bytes", path, maxRecordBytes)
	}
	return data, errors.Join(err, file.Close())
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, append(data, '\n'), 0o666, renameio.WithTempDir(filepath.Dir(path)))
}

// temporaryBeside returns an unused path in the same folder, which listings skip.
func temporaryBeside(path string) string {
	return filepath.Join(filepath.Dir(path), ".tmp-"+rand.Text())
}

// writeFolder fills a temporary folder, flushes it to the disk and renames it to dir. The folder
// that is to hold dir must exist, so that one that was deleted does not come back.
func writeFolder(dir string, write func(dir string) error) error {
	temporary := temporaryBeside(dir)
	if err := os.Mkdir(temporary, 0o777); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(temporary) }()
	if err := write(temporary); err != nil {
		return err
	}
	err := filepath.WalkDir(temporary, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return flush(path)
	})
	if err != nil {
		return err
	}
	if err := os.Rename(temporary, dir); err != nil {
		return err
	}
	return flush(filepath.Dir(dir))
}

func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
