package engine

import (
	"context"
	"fmt"
	"path/filepath"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/eval"
)

// runFileName is where an external run keeps its rankings, in its folder.
const runFileName = "rankings.trec"

// Rankings gives a system's top ten for each query of a split. They are saved, so asking again loads no model.
func (w *Workspace) Rankings(ctx context.Context, system, split string, progress func(Progress)) (eval.Run, error) {
	queries, err := w.split(split)
	if err != nil {
		return nil, err
	}
	if system == BM25 {
		settings := w.Config().BM25
		return cache.Value(w.cache(), "rankings", cache.Key(settings, split, w.corpus.Fingerprint()), func() (eval.Run, error) {
			return w.rankByBM25(ctx, settings, queries, topK, progress)
		})
	}
	r, err := w.Run(system)
	if err != nil {
		return nil, err
	}
	if r.Kind == run.External {
		all, err := w.runFile(r)
		rankings := eval.Run{}
		for _, query := range queries {
			if hits := all[query.ID]; len(hits) > 0 {
				rankings[query.ID] = hits[:min(topK, len(hits))]
			}
		}
		return rankings, err
	}
	return saved(w, r, "rankings", split, func() (eval.Run, error) { return w.rank(ctx, r, queries, progress) })
}

// saved caches what a run's best checkpoint makes of a split under today's search settings. The
// hardware is not in the key, so what a cluster's GPU has ranked is not ranked again on a login node.
func saved[T any](w *Workspace, r *run.Run, kind, split string, build func() (T, error)) (value T, err error) {
	c := w.searchSettings(r)
	err = r.LoadBest(func(best run.Checkpoint) error {
		key := cache.Key(r.ID, r.Created.UnixNano(), filepath.Base(best.Dir), split, w.corpus.Fingerprint(), c.Search, c.Precision, c.Model)
		value, err = cache.Value(w.cache(), kind, key, func() (T, error) {
			value, err := build()
			if now, _ := r.Best(); err == nil && now != best {
				err = fmt.Errorf("%s has a new best checkpoint", r.ID) // which LoadBest turns to
			}
			return value, err
		})
		return err
	})
	return value, err
}

func (w *Workspace) split(name string) ([]corpus.Query, error) {
	if name != corpus.Train && name != corpus.Dev && name != corpus.Test {
		return nil, fmt.Errorf("there is no split %q: choose train, dev or test", name)
	}
	queries := w.corpus.Split(name)
	if len(queries) == 0 {
		return nil, fmt.Errorf("the %s split has no queries: choose another", name)
	}
	return queries, nil
}

func (w *Workspace) rank(ctx context.Context, r *run.Run, queries []corpus.Query, report reporter) (rankings eval.Run, err error) {
	err = w.withModel(ctx, r, func(s *searcher) error {
		progress := report.Task("ranking with "+w.Label(r), len(queries))
		progress(0)
		answers, err := s.Search(ctx, s.index, inputsOf(s.docids, s.settings, queries), w.SearchOptions(r.ID), progress)
		rankings = asRun(queries, answers)
		return err
	})
	return rankings, err
}

func asRun(queries []corpus.Query, answers []search.Answer) eval.Run {
	rankings := eval.Run{}
	for i, answer := range answers {
		for _, result := range answer.Results {
			rankings[queries[i].ID] = append(rankings[queries[i].ID], eval.Hit{Doc: result.Doc, Score: result.Score})
		}
	}
	return rankings
}

func (w *Workspace) rankByBM25(ctx context.Context, settings config.BM25, queries []corpus.Query, k int, report reporter) (eval.Run, error) {
	index, err := w.bm25(settings, report)
	if err != nil {
		return nil, err
	}
	rankings, progress := eval.Run{}, report.Task("ranking with BM25", len(queries))
	for i := 0; i < len(queries) && ctx.Err() == nil; i++ {
		for _, hit := range index.Search(queries[i].Text, k) {
			rankings[queries[i].ID] = append(rankings[queries[i].ID], eval.Hit{Doc: w.corpus.ID(hit.Doc), Score: hit.Score})
		}
		progress(i + 1)
	}
	return rankings, ctx.Err()
}

func (w *Workspace) runFile(r *run.Run) (eval.Run, error) {
	return w.runFiles.Get(r.ID, func() (eval.Run, error) { return eval.ReadRun(filepath.Join(r.Dir, runFileName)) })
}
