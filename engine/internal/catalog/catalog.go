// Package catalog knows a workspace's runs: what identifies each, what it is called, and its state.
package catalog

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
)

// A Catalog is safe for concurrent use.
type Catalog struct {
	dir     workdir.Dir
	data    corpus.Fingerprint   // of today's collection
	today   func() config.Config // the settings, which may change at any time
	builtIn []string             // the systems that are not runs, such as BM25

	mutex   sync.Mutex
	listing *listing
}

// A listing is the runs as last read. A manifest never changes, so it serves until an entry of runs/
// comes or goes, or the settings change.
type listing struct {
	entries []string
	today   config.Config
	runs    []*run.Run
	err     error

	labelled sync.Once
	labels   map[string]string // by ID
}

// New reads nothing yet.
func New(dir workdir.Dir, data corpus.Fingerprint, today func() config.Config, builtIn []string) *Catalog {
	return &Catalog{dir: dir, data: data, today: today, builtIn: builtIn}
}

// Runs lists the runs, oldest first. One that cannot be read is reported in the error, and the others
// are still returned.
func (c *Catalog) Runs() ([]*run.Run, error) {
	l := c.list()
	return slices.Clone(l.runs), l.err
}

func (c *Catalog) list() *listing {
	l := &listing{today: c.today()}
	entries, _ := os.ReadDir(c.dir.Runs()) // run.List reports what is wrong
	for _, entry := range entries {
		l.entries = append(l.entries, entry.Name())
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if last := c.listing; last != nil && last.today == l.today && slices.Equal(last.entries, l.entries) {
		return last
	}
	l.runs, l.err = run.List(c.dir.Runs())
	if l.err == nil {
		c.listing = l
	}
	return l
}

// Forget has the runs read and labelled afresh, as when a file that the settings name may have changed.
func (c *Catalog) Forget() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.listing = nil
}

// Find gives the run that a manifest's kind, settings and predecessors make on today's data, whatever
// it was called when it was made. It gives nil if there is none.
func (c *Catalog) Find(m run.Manifest) (*run.Run, error) {
	hash, err := c.hash(m)
	if err != nil {
		return nil, err
	}
	for _, r := range c.list().runs {
		if hashOf(r.ID) == hash {
			return r, nil
		}
	}
	return nil, nil
}

// Create is Find, but makes the run, queued, if there is none.
func (c *Catalog) Create(m run.Manifest) (*run.Run, error) {
	if r, err := c.Find(m); r != nil || err != nil {
		return r, err
	}
	hash, err := c.hash(m)
	if err != nil {
		return nil, err
	}
	today := c.today()
	m.Name, _ = describe(m, today)
	m.Data = c.data
	m.Trial = m.Name != encoderLabel && len(differences(m, today)) > 0
	return run.Create(c.dir.Runs(), m, hash)
}

// Adopt makes a run of something from outside, which hash identifies, unless it exists. The run appears
// only once fill has written all that belongs in it.
func (c *Catalog) Adopt(m run.Manifest, hash string, fill func(*run.Run) error) (*run.Run, error) {
	m.Data = c.data
	dir := filepath.Join(c.dir.Runs(), m.Name+"-"+hash)
	if r, err := run.Open(dir); err == nil {
		return r, nil
	}
	failure := prepared.Stage(dir, func(staging string) error {
		if err := os.Remove(staging); err != nil { // for Create to make again
			return err
		}
		r, err := run.Create(filepath.Dir(staging), m, hash)
		if err != nil {
			return err
		}
		return fill(r)
	})
	r, err := run.Open(dir) // another process's may stand there
	if err != nil {
		return nil, cmp.Or(failure, err)
	}
	return r, nil
}

// State gives a run whose log cannot be read the state of what could be. Training it reports the rest.
func (c *Catalog) State(r *run.Run) run.State {
	h, _, _ := r.Follow().Poll()
	return h.State
}
