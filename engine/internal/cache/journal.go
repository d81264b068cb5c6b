package cache

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"ddro/engine/internal/memo"
)

// A Journal keeps many small values in one file, a line each, as they come. Several processes may add to
// it. A line that a kill has cut short is passed over, and its value is made again.
type Journal[T any] struct {
	path  string
	saved map[string]T // when it was opened
	made  memo.Map[string, T]
}

type entry[T any] struct {
	Key   string `json:"key"`
	Value T      `json:"value"`
}

// OpenJournal reads what has been saved in dir/kind/name so far.
func OpenJournal[T any](dir, kind, name string) *Journal[T] {
	j := &Journal[T]{path: filepath.Join(dir, kind, name+".jsonl"), saved: map[string]T{}}
	saved, _ := os.ReadFile(j.path)
	for line := range bytes.Lines(saved) {
		var e entry[T]
		if json.Unmarshal(line, &e) == nil {
			j.saved[e.Key] = e.Value
		}
	}
	return j
}

// Value returns the key's value, first building it if need be. The caller must not change it.
func (j *Journal[T]) Value(key string, build func() (T, error)) (T, error) {
	if value, saved := j.saved[key]; saved {
		return value, nil
	}
	return j.made.Get(key, func() (T, error) {
		value, err := build()
		if err == nil {
			_ = j.save(entry[T]{key, value}) // in a read-only workspace it lasts for this process alone
		}
		return value, err
	})
}

// save starts a new line, in case the file ends in half of one.
func (j *Journal[T]) save(e entry[T]) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(j.path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(append([]byte{'\n'}, line...))
	return errors.Join(err, file.Close())
}
