// Package engine is the front door: open a workspace, train, search, explain and evaluate.
//
// A "system" is a run's label or ID, or [BM25]. A "doc" is an index into [Workspace.Corpus].
package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"ddro/engine/bm25"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/catalog"
	"ddro/engine/internal/interchange"
	"ddro/engine/internal/memo"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
	"ddro/eval"
)

// BM25 names the lexical baseline wherever a system is wanted.
const BM25 = "bm25"

const configFile = "ddro.toml"

var (
	// ErrNoWorkspace means that a folder has no ddro.toml.
	ErrNoWorkspace = errors.New("no workspace")
	// ErrNoCheckpoint means that a run has not been trained far enough to be used.
	ErrNoCheckpoint = run.ErrNoCheckpoint
)

// Options are those of Open.
type Options struct {
	Set      []string       // assignments such as "ddro.beta=0.2", over those of ddro.toml
	Progress func(Progress) // of reading the data; may be nil
}

// A Workspace is a folder with settings, runs and caches. It is safe for concurrent use.
type Workspace struct {
	dir    string
	corpus *corpus.Corpus

	mutex  sync.Mutex // guards the three below, and is never held for long
	set    []string
	config config.Config

	catalog *catalog.Catalog

	indexes      memo.Map[config.BM25, *bm25.Index]
	tables       memo.Map[string, *prepared.Docids]
	queriesByDoc memo.Map[string, map[int][]corpus.Query] // a split's queries, by their top-graded documents
	runFiles     memo.Map[string, eval.Run]
	models       models

	pseudoFiles memo.Map[string, interchange.PseudoQueries]
}

// Open reads a workspace's settings and data. It loads no model.
func Open(dir string, options Options) (*Workspace, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	w := &Workspace{dir: dir, set: options.Set}
	if _, err := os.Stat(w.path(configFile)); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s: make one with \"ddro init DIR --data PATH\", or name one with -C DIR", ErrNoWorkspace, dir)
	}
	w.config, err = w.load()
	if err != nil {
		return nil, err
	}
	if err := w.openCorpus(options.Progress); err != nil {
		return nil, err
	}
	w.catalog = catalog.New(w.folder(), w.corpus.Fingerprint(), w.Config, []string{BM25})
	return w, nil
}

func (w *Workspace) load() (config.Config, error) {
	c, err := config.Load(w.path(configFile))
	if err != nil {
		return c, err
	}
	return c.With(w.set...)
}

func (w *Workspace) openCorpus(report reporter) (err error) {
	data := w.config.Data
	source := corpus.Source{Path: w.resolve(data.Path), Queries: w.resolve(data.Queries), Qrels: w.resolve(data.Qrels)}
	if data.Path == "" {
		source.Path, err = unpackDemo(w.cache())
		if err != nil {
			return err
		}
	}
	w.corpus, err = corpus.Open(source, w.cache(), report.Task("reading documents", 0))
	return err
}

// Close frees the models and unmaps the data. No other call may be running.
func (w *Workspace) Close() error {
	w.models.close()
	var errs []error
	for _, index := range w.indexes.Values() {
		errs = append(errs, index.Close())
	}
	return errors.Join(append(errs, w.corpus.Close())...)
}

// Dir is the workspace's folder, as an absolute path.
func (w *Workspace) Dir() string { return w.dir }

// Corpus is the workspace's documents and queries.
func (w *Workspace) Corpus() *corpus.Corpus { return w.corpus }

// Config is today's settings: ddro.toml's, under those given to Open.
func (w *Workspace) Config() config.Config {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.config
}

// Configure writes assignments into ddro.toml, keeping its comments. They take effect at once, over
// any given to Open, except those of [data], which wait for the next Open. So does any edit that was
// made by hand: with no assignments, it only reads the file again.
func (w *Workspace) Configure(assignments ...string) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err := config.Edit(w.path(configFile), assignments...); err != nil {
		return err
	}
	key := func(assignment string) string {
		return strings.ToLower(strings.TrimSpace(strings.Split(assignment, "=")[0]))
	}
	w.set = slices.DeleteFunc(slices.Clone(w.set), func(given string) bool {
		return slices.ContainsFunc(assignments, func(written string) bool { return key(written) == key(given) })
	})
	c, err := w.load()
	if err == nil {
		w.config = c
		w.catalog.Forget()
	}
	return err
}

// Caveat is what a reader of this workspace's figures must be told, if anything.
func (w *Workspace) Caveat() string {
	var caveats []string
	if w.Config().Preset == demoPreset {
		caveats = append(caveats, "The demo stops SFT early, so DDRO has room to move: judge it against the control.")
	}
	if w.textless() {
		caveats = append(caveats, noTextCaveat)
	}
	if w.corpus.Pseudo() {
		caveats = append(caveats, "There are no real queries: metrics are on pseudo-queries drawn from the documents.")
	}
	if r, err := w.Run("sft"); err == nil && r.Kind == run.SFT {
		if changed := w.catalog.ChangedData(r); changed != "" {
			caveats = append(caveats, fmt.Sprintf("The %s have changed since %s was trained.", changed, r.ID))
		}
	}
	return strings.Join(caveats, " ")
}

func (w *Workspace) path(parts ...string) string {
	return filepath.Join(append([]string{w.dir}, parts...)...)
}

func (w *Workspace) folder() workdir.Dir { return workdir.Dir(w.dir) }

func (w *Workspace) cache() string { return w.path("cache") }

// resolve starts a setting's relative path at the workspace. A hub file's name is left as it is.
func (w *Workspace) resolve(path string) string {
	if path == "" || filepath.IsAbs(path) || workdir.OnHub(path) {
		return path
	}
	return w.path(path)
}

func (w *Workspace) bm25(settings config.BM25, report reporter) (*bm25.Index, error) {
	return w.indexes.Get(settings, func() (*bm25.Index, error) {
		return bm25.Open(w.corpus, w.cache(), bm25.Options(settings), report.Task("indexing for BM25", w.corpus.Len()))
	})
}
