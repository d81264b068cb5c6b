package engine

import (
	"slices"
	"strings"
	"sync"

	"ddro/engine/config"
	"ddro/engine/run"
)

// settings are ddro.toml's, under the assignments that Open was given. They are safe for concurrent use.
type settings struct {
	path string

	mutex  sync.Mutex
	set    []string
	config config.Config
}

func (s *settings) today() config.Config {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.config
}

// load reads the file. After an error the old settings stand.
func (s *settings) load() error {
	c, err := config.Load(s.path)
	if err != nil {
		return err
	}
	c, err = c.With(s.set...)
	if err == nil {
		s.config = c
	}
	return err
}

// edit writes assignments into the file, and drops any of the same keys that Open was given.
func (s *settings) edit(assignments []string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := config.Edit(s.path, assignments...); err != nil {
		return err
	}
	key := func(assignment string) string {
		return strings.ToLower(strings.TrimSpace(strings.Split(assignment, "=")[0]))
	}
	s.set = slices.DeleteFunc(slices.Clone(s.set), func(given string) bool {
		return slices.ContainsFunc(assignments, func(written string) bool { return key(written) == key(given) })
	})
	return s.load()
}

// forSearch gives a run's own model with today's hardware and search. origin is the run's parent, or
// else itself. An imported run, and those tuned from it, keep the search and precision that it came
// with, unless Open was given others.
func (s *settings) forSearch(r, origin *run.Run) config.Config {
	s.mutex.Lock()
	c, set := s.config, s.set
	s.mutex.Unlock()
	c.Model = r.Settings.Model
	if origin.Kind != run.Imported {
		return c
	}
	if pinned, err := origin.Settings.With(set...); err == nil {
		c.Search, c.Precision = pinned.Search, pinned.Precision
		if origin == r {
			c.Model = pinned.Model
		}
	}
	return c
}
