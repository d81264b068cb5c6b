package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"ddro/engine/config"
	"ddro/engine/internal/memo"
	"ddro/engine/run"
)

// A listing is the runs as they stood at one moment, under the settings of that moment. It never
// changes, so it is read without a lock.
type listing struct {
	folder os.FileInfo // of runs/, or nil if there is none
	today  config.Config
	runs   []*run.Run
	byID   map[string]*entry
	byKey  map[string]*run.Run
	err    error

	inputs   memo.Map[config.Path, string]
	labelled sync.Once
	labels   map[string]string // by ID
	byLabel  map[string]*run.Run
}

// An entry is a run as it was read. The next listing takes it over, unless its manifest was replaced.
type entry struct {
	*run.Run
	manifest os.FileInfo
	describe func() (string, bool)
}

// withID gives nil if there is no such run.
func (l *listing) withID(id string) *run.Run {
	if e := l.byID[id]; e != nil {
		return e.Run
	}
	return nil
}

// stat gives nil for what cannot be examined.
func stat(path string) os.FileInfo {
	info, _ := os.Stat(path)
	return info
}

func unchanged(before, now os.FileInfo) bool {
	if before == nil || now == nil {
		return before == now
	}
	return os.SameFile(before, now) && before.ModTime().Equal(now.ModTime()) && before.Size() == now.Size()
}

// recent is list for questions that are asked of every run in turn. It costs one look at the disk, and
// may miss a run that another process made within a tick of the file system's clock.
func (c *Catalog) recent() *listing {
	last := c.last.Load()
	if last != nil && last.today == c.today() && unchanged(last.folder, stat(c.dir.Runs())) {
		return last
	}
	return c.list()
}

// list looks at every run's folder, and reads the manifests that are new.
func (c *Catalog) list() *listing {
	l := &listing{folder: stat(c.dir.Runs()), today: c.today(), byID: map[string]*entry{}, byKey: map[string]*run.Run{}}
	last := c.last.Load()
	if last == nil {
		last = &listing{}
	}
	l.runs, l.err = run.ListWith(c.dir.Runs(), func(dir string) (*run.Run, error) {
		e, err := c.read(dir, last, l.today)
		if err != nil {
			return nil, err
		}
		l.byID[e.ID] = e
		return e.Run, nil
	})
	if last.today == l.today && unchanged(last.folder, l.folder) && slices.Equal(last.runs, l.runs) && last.err == nil && l.err == nil {
		return last // with its labels
	}
	for _, r := range slices.Backward(l.runs) {
		if r.Key != "" {
			l.byKey[r.Key] = r
		}
	}
	c.last.Store(l)
	return l
}

func (c *Catalog) read(dir string, last *listing, today config.Config) (*entry, error) {
	e := &entry{manifest: stat(run.ManifestPath(dir))}
	if known := last.byID[filepath.Base(dir)]; known != nil && unchanged(known.manifest, e.manifest) {
		if last.today == today {
			return known, nil
		}
		e.Run = known.Run
	} else {
		r, err := c.open(dir)
		if err != nil {
			return nil, err
		}
		e.Run = r
	}
	e.describe = sync.OnceValues(func() (string, bool) { return describe(e.Manifest, today) })
	return e, nil
}
