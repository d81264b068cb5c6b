package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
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
	"query":   query,
}

// A few steps of SFT, on the real queries alone. The rest is as init fits it to the corpus.
var briefTraining = []string{"device=cpu", "sft.indexing_epochs=0", "sft.pseudo_epochs=0", "sft.query_epochs=1", "sft.batch=256", "train.dev_checks=1"}

func inWorkspace(dir string, use func(*engine.Workspace) error) error {
	w, err := engine.Open(filepath.Join(dir, "workspace"), engine.Options{})
	if err != nil {
		return err
	}
	return errors.Join(use(w), w.Close())
}

// usage gives this process's processor time so far, and its peak resident memory in GB.
func usage() (seconds, peak float64) {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // which fails only on a bad argument
	peak = float64(u.Maxrss) / 1e9
	if runtime.GOOS != "darwin" { // which counts bytes, not KB
		peak *= 1 << 10
	}
	return time.Duration(u.Utime.Nano() + u.Stime.Nano()).Seconds(), peak
}

// prepare goes from the documents to a model that can be searched. Its parts are in processor time.
func prepare(ctx context.Context, dir string, started time.Time) (figures, error) {
	f, last := figures{}, 0.0
	done := func(part string) {
		now, peak := usage()
		f[part], f[part+" memory"], last = now-last, peak, now
		f["prepare"], f["elapsed"] = now, time.Since(started).Seconds()
		fmt.Fprintf(os.Stderr, "  %s: %.1f s, %.1f GB\n", part, f[part], peak)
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
		err = w.Training().Train(ctx, runs[:1], func(_ *run.Run, e run.Event) {
			if e.Kind == run.Planned {
				done("start")
			}
		})
		done("train")
		f["width"] = float64(runs[0].Settings.Model.Width)
		return err
	})
}

// The dev queries are asked this many times over.
const rounds = 5

// query times the first answer from the start of the process, and then each dev query.
func query(ctx context.Context, dir string, started time.Time) (figures, error) {
	f := figures{}
	return f, inWorkspace(dir, func(w *engine.Workspace) error {
		var seconds []float64
		queries, options := slices.Repeat(w.Corpus().Split(corpus.Dev), rounds), w.SearchOptions("sft")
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
		_, f["query memory"] = usage()
		index, err := w.Index(ctx, "sft")
		if err == nil {
			first, end := index.Trie.Children(docid.Root)
			f["root"], f["depth"] = float64(end-first), float64(index.Trie.Longest(docid.Root))
		}
		return err
	})
}
