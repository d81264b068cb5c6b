// Package engine is the front door: open a workspace, train, search, explain and evaluate. It resolves
// names, and leaves the work to the packages under internal.
//
// A "system" is a run's label or ID, or one of [Baselines]. A "doc" is an index into [Workspace.Corpus].
package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/catalog"
	"ddro/engine/internal/diagnose"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/models"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/scheme"
	"ddro/engine/internal/stage"
	"ddro/engine/internal/trainset"
	"ddro/engine/internal/transfer"
	"ddro/engine/internal/workdir"
	"ddro/engine/progress"
	"ddro/engine/run"
)

// Options are those of Open.
type Options struct {
	Set      []string          // assignments such as "ddro.beta=0.2", over those of ddro.toml
	Progress progress.Reporter // of reading the data; may be nil
}

// A Workspace is a folder with settings, runs and caches. It is safe for concurrent use.
type Workspace struct {
	dir      workdir.Dir
	calls    *calls
	settings *settings
	corpus   *corpus.Corpus
	catalog  *catalog.Catalog

	tables     *tables
	systems    *systems
	evaluator  evaluate.Evaluator
	diagnoser  *diagnose.Diagnoser
	supervised *trainset.Supervised
	queue      *stage.Queue
}

// Open reads a workspace's settings and data. It loads no model. If other users cannot read the data,
// it tightens the process's umask to match.
func Open(dir string, options Options) (*Workspace, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	folder := workdir.Dir(dir)
	if _, err := os.Stat(folder.Settings()); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s: make one with \"ddro init DIR --data PATH\", or name one with -C DIR", ErrNoWorkspace, dir)
	}
	s := &settings{dir: folder, set: options.Set}
	if err := s.load(); err != nil {
		return nil, err
	}
	collection, err := openCorpus(folder, s.today().Data, s.stored().Migrated, options.Progress)
	if err != nil {
		return nil, err
	}
	keepInputsPrivate(folder, s.today())
	w := assemble(folder, s, collection)
	if s.stored().Migrated {
		_, _ = w.Runs() // which migrates any that are left, while their data is as it was
	}
	return w, nil
}

func openCorpus(dir workdir.Dir, data config.Data, migrated bool, report progress.Reporter) (*corpus.Corpus, error) {
	source := corpus.Source{Path: dir.Resolve(data.Path), Queries: dir.Resolve(data.Queries), Qrels: dir.Resolve(data.Qrels), Resplit: data.Resplit}
	source.Encoding, source.VerbatimIDs, source.WholePhrases = data.Encoding, data.VerbatimIDs, data.WholePhrases
	source.Columns = corpus.Columns{ID: data.IDColumn, Title: data.TitleColumn, URL: data.URLColumn, Text: data.TextColumn, Query: data.QueryColumn}
	if data.Path == "" {
		folder, release, err := demoCorpus(dir, migrated)
		if err != nil {
			return nil, err
		}
		defer release()
		source.Path = folder
	} else {
		source.Found = func(paths []string) { keepPrivate(dir, paths) }
	}
	return corpus.Open(source, dir.Cache(), report.Task("reading documents", 0))
}

// assemble gives each part what it needs, from the bottom up.
func assemble(dir workdir.Dir, s *settings, c *corpus.Corpus) *Workspace {
	runs := catalog.New(dir, c, s.today, Baselines())
	store := &scheme.Store{Dir: dir, Corpus: c}
	planner := &stage.Planner{Corpus: c, Catalog: runs, Today: s.today, HasDocids: store.Has}
	tables := &tables{store: store, catalog: runs, today: s.today, encoderCheckpoint: planner.EncoderCheckpoint}
	indexes := &retriever.Indexes{Corpus: c, Cache: dir.Cache()}
	shelf := &retriever.Shelf{Sources: retriever.Sources{Dir: dir, Corpus: c, Indexes: indexes, Encoders: &retriever.Encoders{Dir: dir, Corpus: c}}}
	systems := &systems{catalog: runs, settings: s, tables: tables, shelf: shelf}
	supervised := &trainset.Supervised{Dir: dir, Corpus: c, Indexes: indexes, Pseudo: &trainset.Pseudo{Dir: dir, Corpus: c, Today: s.today, GeneratedName: runs.GeneratedName}}
	trainer := &stage.Trainer{Dir: dir, Corpus: c, Catalog: runs, Today: s.today, Supervised: supervised, Model: systems.modelOf, Changes: tables.changesSince, System: systems.inSetting}
	evaluator := evaluate.Evaluator{Corpus: c, Cache: dir.Cache(), Learnt: runs.Learnt}
	w := &Workspace{
		dir: dir, calls: newCalls(), settings: s, corpus: c, catalog: runs, tables: tables, systems: systems, supervised: supervised,
		evaluator: evaluator,
		diagnoser: &diagnose.Diagnoser{Corpus: c, Cache: dir.Cache(), Today: s.today, Indexes: indexes, Evaluator: evaluator, QueriesFor: supervised.QueriesFor},
		queue:     &stage.Queue{Dir: dir, Catalog: runs, Planner: planner, Trainer: trainer},
	}
	w.diagnoser.Taught = w.Teaching().answers
	return w
}

// Close cancels the calls that are running and waits for them, then frees the models and unmaps the
// data. Later calls that need those give ErrClosed. What Corpus and Index returned may not be read afterwards.
func (w *Workspace) Close() error {
	return w.calls.close(func() error { return errors.Join(w.systems.close(), w.corpus.Close()) })
}

// Dir is the workspace's folder, as an absolute path.
func (w *Workspace) Dir() string { return string(w.dir) }

// Corpus is the workspace's documents and queries.
func (w *Workspace) Corpus() *corpus.Corpus { return w.corpus }

// Config is today's settings: ddro.toml's, under those given to Open.
func (w *Workspace) Config() config.Config { return w.settings.today() }

// Configure writes assignments into ddro.toml, keeping its comments. They take effect at once, over
// any given to Open, except those of [data], which wait for the next Open. So does any edit that was
// made by hand: with no assignments, it only reads the file again.
func (w *Workspace) Configure(assignments ...string) error {
	defer w.catalog.Forget()
	return w.settings.edit(assignments)
}

// Hardware says where and how models compute, as in "cpu bf16".
func (w *Workspace) Hardware() string { return models.Hardware(w.Config()) }

// Caveat is what a reader of this workspace's figures must be told, if anything.
func (w *Workspace) Caveat() string {
	var caveats []string
	if c := w.Config(); c.Preset == config.DemoPreset && !c.Model.FromContent() {
		caveats = append(caveats, "This demo stops SFT early, so DDRO has room to move: judge it against the control.")
	} else if c.Preset != config.DemoPreset && c.Data.Path == "" {
		caveats = append(caveats, "This is the built-in demo corpus: set data.path in ddro.toml to use your own.")
	}
	if workdir.Textless(w.Config()) {
		caveats = append(caveats, transfer.NoTextCaveat)
	}
	if w.corpus.Report().Pseudo {
		caveats = append(caveats, "There are no real queries: metrics are on pseudo-queries drawn from the documents.")
	} else if w.corpus.IsPseudo(corpus.Dev) {
		caveats = append(caveats, "Only test has real queries: training and dev use pseudo-queries drawn from the documents.")
	}
	if r, err := w.Run("sft"); err == nil && r.Kind == run.SFT && !w.catalog.Outdated(r) {
		if changed := w.catalog.ChangedData(r); changed != "" {
			caveats = append(caveats, fmt.Sprintf("The %s have changed since %s was trained.", changed, r.ID))
		}
	}
	return strings.Join(caveats, " ")
}
