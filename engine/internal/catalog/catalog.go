// Package catalog knows a workspace's runs: what identifies each, what it is called, and its state.
package catalog

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/changes"
	"ddro/engine/internal/memo"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
)

// A Catalog is safe for concurrent use.
type Catalog struct {
	dir     workdir.Dir
	corpus  *corpus.Corpus
	data    corpus.Fingerprint   // of today's collection
	today   func() config.Config // the settings, which may change at any time
	builtIn []string             // the systems that are not runs, such as BM25

	last         atomic.Pointer[listing]
	learnt       memo.Map[string, corpus.Wordings] // by file name
	trainingFile func() learntFile                 // of today's training queries
}

// New reads nothing yet.
func New(dir workdir.Dir, collection *corpus.Corpus, today func() config.Config, builtIn []string) *Catalog {
	return &Catalog{
		dir: dir, corpus: collection, data: collection.Fingerprint(), today: today, builtIn: builtIn,
		trainingFile: sync.OnceValue(func() learntFile { return newLearntFile(corpus.WordingsOf(collection.Split(corpus.Train))) }),
	}
}

// Runs lists the runs, oldest first. One that cannot be read is reported in the error, and the others
// are still returned.
func (c *Catalog) Runs() ([]*run.Run, error) {
	l := c.list()
	return slices.Clone(l.runs), l.err
}

// Forget has the runs read and labelled afresh, as when a file that the settings name may have changed.
func (c *Catalog) Forget() { c.last.Store(nil) }

// Find gives the run that a manifest's kind, settings and predecessors make on today's data, whatever
// it was called when it was made. It gives nil if there is none.
func (c *Catalog) Find(m run.Manifest) (*run.Run, error) {
	l := c.list()
	m.Data = c.data
	m, err := c.identify(m, l)
	return l.byKey[m.Key], err
}

// Create is Find, but makes the run, queued, if there is none.
func (c *Catalog) Create(m run.Manifest) (*run.Run, error) {
	l := c.list()
	m.Data = c.data
	m, err := c.identify(m, l)
	if r := l.byKey[m.Key]; r != nil || err != nil {
		return r, err
	}
	m.Name, _ = describe(m, l.today)
	m.Trial = m.Name != encoderLabel && len(differences(m, l.today)) > 0
	learnt := c.trainingFile()
	if m.Updates != "" {
		learnt, err = c.learntByUpdate(l.withID(m.Updates))
		if err != nil {
			return nil, err
		}
	}
	if err := learnt.store(c.dir); err != nil {
		return nil, err
	}
	if err := changes.Store(c.dir, c.corpus); err != nil {
		return nil, err
	}
	m.Learnt = learnt.name
	// Processes that race to make one run choose the same folder. Another run's is passed over.
	for suffix := m.Key; ; suffix = cache.Key(suffix) {
		r, err := run.Create(c.dir.Runs(), m, suffix[:8])
		if err != nil || r.Key == m.Key {
			c.list()
			return r, err
		}
	}
}

// Adopt makes a run of something from outside, which hash identifies, unless it exists. The run appears
// only once fill has written all that belongs in it.
func (c *Catalog) Adopt(m run.Manifest, hash string, fill func(*run.Run) error) (*run.Run, error) {
	m.Data = c.data
	return c.adopt(m, hash, fill)
}

func (c *Catalog) adopt(m run.Manifest, hash string, fill func(*run.Run) error) (*run.Run, error) {
	m.Key = adoptedKey(m, hash)
	if r := c.list().byKey[m.Key]; r != nil {
		return r, nil
	}
	if err := changes.Store(c.dir, c.corpus); err != nil {
		return nil, err
	}
	defer c.list()
	dir := filepath.Join(c.dir.Runs(), m.Name+"-"+hash)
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
func (c *Catalog) State(r *run.Run) run.State { return r.State() }
