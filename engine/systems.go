package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"ddro/engine/internal/catalog"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/retriever"
	"ddro/engine/progress"
	"ddro/engine/run"
)

// systems turns names into retrievers.
type systems struct {
	catalog  *catalog.Catalog
	settings *settings
	tables   *tables
	shelf    *retriever.Shelf
	pool     retriever.Pool
}

// named gives a run by its label or ID, a built-in system, or one that the name makes of others. A run
// comes first, so that a file that was imported as "dense" keeps its name.
func (s *systems) named(name string) (retriever.Retriever, error) {
	today := s.settings.today()
	if name == BM25 {
		return s.shelf.BuiltIn(name, today)
	}
	r, noRun := s.catalog.Run(name)
	if noRun == nil {
		return s.ofRun(r)
	}
	if builtIn, err := s.shelf.BuiltIn(name, today); builtIn != nil || err != nil {
		return builtIn, err
	}
	if compound, err := s.shelf.Compound(name, today, s.named); compound != nil || err != nil {
		return compound, err
	}
	return nil, noRun
}

// searcher is named, for what only a model can do, alone or guided.
func (s *systems) searcher(name string) (retriever.Searcher, error) {
	system, err := s.named(name)
	if err != nil {
		return nil, err
	}
	searcher, ok := system.(retriever.Searcher)
	if !ok {
		return nil, fmt.Errorf("%s has no model, and so no docids and no beam: choose a trained run", name)
	}
	return searcher, nil
}

// model is named, for what only a model alone can do.
func (s *systems) model(name string) (*retriever.Model, error) {
	searcher, err := s.searcher(name)
	if err != nil {
		return nil, err
	}
	m := retriever.ModelOf(searcher)
	if _, guided := searcher.(retriever.Guided); guided {
		return nil, fmt.Errorf("the guide of %s is no part of its model: choose %s", name, m.Label)
	}
	return m, nil
}

// docids gives a model's own, and today's for any other system or for none.
func (s *systems) docids(ctx context.Context, name string) (*prepared.Docids, error) {
	if name != "" {
		system, err := s.named(name)
		if err != nil {
			return nil, err
		}
		if m := retriever.ModelOf(system); m != nil {
			return m.Docids(ctx, nil)
		}
	}
	return s.tables.ofToday(ctx)
}

// inSetting gives the system that one of a run's settings names, or nil for an empty name.
func (s *systems) inSetting(ctx context.Context, setting, name string, of *run.Run, report progress.Reporter) (retriever.Retriever, error) {
	c := of.Settings
	system, err := s.catalog.System(setting, name)
	switch {
	case err != nil:
		return nil, err
	case system.Reference:
		reference, err := s.catalog.Run(of.Parent)
		if err != nil {
			return nil, err
		}
		return s.ofRun(reference)
	case system.Run != nil:
		return s.ofRun(system.Run)
	case system.Parts != nil:
		return s.shelf.Compound(name, c, func(part string) (retriever.Retriever, error) { return s.inSetting(ctx, setting, part, of, report) })
	case system.File == "":
		return s.shelf.BuiltIn(system.BuiltIn, c)
	}
	path, err := s.shelf.Dir.File(ctx, system.File, report)
	if err != nil {
		return nil, err
	}
	return s.shelf.RunFile(name, path, system.Key, "")
}

func (s *systems) ofRun(r *run.Run) (retriever.Retriever, error) {
	if r.Kind.HasModel() {
		return s.modelOf(r), nil
	}
	return s.shelf.RunFile(r.Name, filepath.Join(r.Dir, retriever.RunFileName), r.ID, r.Split)
}

func (s *systems) modelOf(r *run.Run) *retriever.Model {
	origin := r
	for seen := map[string]bool{"": true}; !seen[origin.Parent]; {
		seen[origin.Parent] = true
		if parent, err := s.catalog.Run(origin.Parent); err == nil {
			origin = parent
		}
	}
	return &retriever.Model{
		Run: r, Label: s.catalog.Label(r), Settings: s.settings.forSearch(r, origin), Title: s.shelf.Corpus.Title, Pool: &s.pool,
		Docids: func(ctx context.Context, report progress.Reporter) (*prepared.Docids, error) {
			return s.tables.ofRun(ctx, r, report)
		},
	}
}

func (s *systems) close() error {
	s.pool.Close()
	return errors.Join(s.shelf.Close(), s.shelf.Indexes.Close())
}
