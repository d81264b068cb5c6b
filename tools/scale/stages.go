package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ddro/docid"
	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/engine/run"
)

// figures are what a stage has measured, by name. Times are in seconds.
type figures map[string]float64

// Each stage has a process to itself, so that its peak memory is its own and a reopening is a real one.
var stages = map[string]func(ctx context.Context, dir string, started time.Time) (figures, error){
	"prepare": prepare,
	"train":   trainBriefly,
	"query":   query,
}

// SFT on the real queries alone, which are as many at every size. The rest is as init fits it to the corpus.
var briefTraining = []string{"device=cpu", "sft.indexing_epochs=0", "sft.pseudo_epochs=0", "sft.batch=128", "train.dev_checks=1"}

func inWorkspace(dir string, use func(*engine.Workspace) error) error {
	w, err := engine.Open(filepath.Join(dir, "workspace"), engine.Options{})
	if err != nil {
		return err
	}
	return errors.Join(use(w), w.Close())
}

// prepare makes all that training and search need of the documents.
func prepare(ctx context.Context, dir string, _ time.Time) (figures, error) {
	f, last := figures{}, time.Now()
	done := func(part string) {
		f[part], last = time.Since(last).Seconds(), time.Now()
		f["prepare"] += f[part]
		fmt.Fprintf(os.Stderr, "  %s: %.1f s\n", part, f[part])
	}
	if _, err := engine.Init(filepath.Join(dir, "workspace"), engine.InitOptions{Data: filepath.Join(dir, "data"), Set: slices.Concat(briefTraining, changes)}); err != nil {
		return nil, err
	}
	done("store")
	return f, inWorkspace(dir, func(w *engine.Workspace) error {
		if _, err := w.Index(ctx, ""); err != nil {
			return err
		}
		done("docids")
		if _, err := w.Search(ctx, engine.BM25, w.Corpus().Title(0), w.SearchOptions(engine.BM25)); err != nil {
			return err
		}
		done("BM25")
		runs, err := w.Pipeline()
		if err != nil {
			return err
		}
		// Before it plans its steps, a trainer tokenises every document and makes the model that it starts from.
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		err = w.Training().Train(ctx, runs[:1], func(_ *run.Run, e run.Event) {
			if e.Kind == run.Planned {
				done("tokens")
				stop()
			}
		})
		if _, planned := f["tokens"]; planned && errors.Is(err, context.Canceled) {
			return nil
		}
		return err
	})
}

func trainBriefly(ctx context.Context, dir string, started time.Time) (figures, error) {
	err := inWorkspace(dir, func(w *engine.Workspace) error {
		runs, err := w.Pipeline()
		if err != nil {
			return err
		}
		return w.Training().Train(ctx, []*run.Run{runs[0]}, nil)
	})
	return figures{"train": time.Since(started).Seconds()}, err
}

// query times the first answer from the start of the process, and then each dev query.
func query(ctx context.Context, dir string, started time.Time) (figures, error) {
	f := figures{}
	return f, inWorkspace(dir, func(w *engine.Workspace) error {
		var seconds []float64
		queries, options := w.Corpus().Split(corpus.Dev), w.SearchOptions("sft")
		for i, query := range queries {
			start := time.Now()
			answer, err := w.Search(ctx, "sft", query.Text, options)
			if err != nil {
				return err
			}
			seconds = append(seconds, time.Since(start).Seconds())
			if i == 0 {
				f["reopen"] = time.Since(started).Seconds()
			}
			if rank := answer.Rank(query.Best()[0]); rank > 0 {
				f["MRR"] += 1 / float64(rank*len(queries))
			}
		}
		slices.Sort(seconds)
		f["query"] = seconds[len(seconds)/2]
		index, err := w.Index(ctx, "sft")
		if err == nil {
			first, end := index.Trie.Children(docid.Root)
			f["root"] = float64(end - first)
		}
		return err
	})
}
