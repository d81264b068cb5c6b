package engine

import (
	"slices"
	"strings"
	"sync"

	"ddro/engine/config"
	"ddro/engine/internal/migrate"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
)

// settings are ddro.toml's, under the assignments that Open was given. They are safe for concurrent use.
type settings struct {
	dir workdir.Dir

	mutex  sync.Mutex
	set    []string
	file   migrate.Settings
	config config.Config
}

// ReadSettings gives those of the workspace in dir, under some assignments. It reads no data, and writes nothing.
func ReadSettings(dir string, set []string) (config.Config, error) {
	file, err := migrate.ReadSettings(workdir.Dir(dir))
	if err != nil {
		return config.Config{}, err
	}
	return file.With(set...)
}

func (s *settings) today() config.Config {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.config
}

// stored gives ddro.toml as it was last read, without the assignments.
func (s *settings) stored() migrate.Settings {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.file
}

// load reads the file, and migrates it if need be. After an error the old settings stand.
func (s *settings) load() error {
	file, err := migrate.ReadSettings(s.dir)
	if err != nil {
		return err
	}
	c, err := file.With(s.set...)
	if err != nil {
		return err
	}
	_ = file.Save() // where it cannot be stored, as in a read-only workspace, it is migrated at each reading
	s.file, s.config = file, c
	return nil
}

// edit writes assignments into the file, and drops any of the same keys that Open was given.
func (s *settings) edit(assignments []string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(assignments) == 0 {
		return s.load()
	}
	if err := config.Edit(s.dir.Settings(), assignments...); err != nil {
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

// forSearch gives a run's own model with today's hardware and search. origin is the run's first ancestor, or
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
		if origin == r || r.Kind == run.Taught && r.Parent == origin.ID {
			c.Model = pinned.Model
		}
	}
	return c
}
