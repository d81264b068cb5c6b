package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/engine/run"
	"ddro/eval"
	"ddro/internal/sweep"
)

// A lab conducts one experiment. Whatever it chooses, it chooses on dev.
type lab struct {
	*engine.Workspace
	experiment
	ctx context.Context
}

// A row is one system, with a run for each seed.
type row struct {
	name, rate string
	runs       []*run.Run
}

// rows trains everything: SFT first, then each arm with its control.
func (l lab) rows() ([]row, error) {
	rows := []row{{name: "SFT"}}
	for _, a := range l.arms {
		rates := a.rates
		if rates == nil {
			rates = []string{fmt.Sprint(l.Config().DDRO.LearningRate)}
		}
		tuned, err := l.tune(a.name, rates, func(seed int, rate string) (*run.Run, error) {
			return l.Trial(with(a.set, fmt.Sprint("seed=", seed), "ddro.learning_rate="+rate)...)
		})
		if err != nil {
			return nil, err
		}
		if a.ownSFT {
			references, err := l.references(tuned)
			if err != nil {
				return nil, err
			}
			rows = append(rows, row{name: a.name + ": SFT", runs: references})
			tuned.name += ": DDRO"
		}
		rows = append(rows, tuned)
		if a.control == nil {
			continue
		}
		control, err := l.tune("its control", a.control, func(seed int, rate string) (*run.Run, error) {
			return l.Control(tuned.runs[seed], "control.learning_rate="+rate)
		})
		if err != nil {
			return nil, err
		}
		rows = append(rows, control)
	}
	references, err := l.references(rows[1])
	rows[0].runs = references
	return rows, err
}

// references gives the SFT run of each of a row's seeds.
func (l lab) references(of row) (runs []*run.Run, err error) {
	for _, tuned := range of.runs {
		reference, err := l.Run(tuned.Parent)
		if err != nil {
			return nil, err
		}
		runs = append(runs, reference)
	}
	return runs, nil
}

// tune chooses a learning rate with the first seed, and trains the other seeds at that rate.
func (l lab) tune(name string, rates []string, plan func(seed int, rate string) (*run.Run, error)) (row, error) {
	train := func(seed int, rate string) (*run.Run, error) {
		r, err := plan(seed, rate)
		if err != nil {
			return nil, err
		}
		start := time.Now()
		if err := l.Training().Train(l.ctx, []*run.Run{r}, nil); err != nil {
			return nil, err
		}
		fmt.Fprintf(os.Stderr, "%s: %s, seed %d, rate %s: %.0f s\n", l.name, name, seed, rate, time.Since(start).Seconds())
		return r, nil
	}
	var tried sweep.Table
	for _, rate := range rates {
		r, err := train(0, rate)
		if err != nil {
			return row{}, err
		}
		a, err := armOf(rate, r)
		if err != nil {
			return row{}, err
		}
		tried.Arms = append(tried.Arms, a)
	}
	best, _ := tried.Best(tried.Arms)
	for _, edge := range tried.Edges(best) {
		fmt.Fprintf(os.Stderr, "%s: %s: %s\n", l.name, name, edge.Note())
	}
	chosen := row{name: name, rate: best.Name, runs: []*run.Run{best.Runs[0].Run}}
	for seed := 1; seed < l.seeds; seed++ {
		r, err := train(seed, chosen.rate)
		if err != nil {
			return chosen, err
		}
		chosen.runs = append(chosen.runs, r)
	}
	return chosen, nil
}

// bm25 gives the baseline's test score at the k1 and b that do best on dev.
func (l lab) bm25() (test eval.System, err error) {
	top := -1.0
	for _, k1 := range []string{"0.9", "1.2", "2"} {
		for _, b := range []string{"0.4", "0.75"} {
			w, err := engine.Open(l.Dir(), engine.Options{Set: []string{"bm25.k1=" + k1, "bm25.b=" + b}})
			if err != nil {
				return test, err
			}
			var scores []eval.System
			for _, split := range []string{corpus.Dev, corpus.Test} {
				if report, failed := w.Evaluate(l.ctx, engine.EvalOptions{Systems: []string{engine.BM25}, Split: split}); failed != nil {
					err = failed
				} else {
					scores = append(scores, report.Systems[0])
				}
			}
			if closing := w.Close(); err != nil || closing != nil {
				return test, errors.Join(err, closing)
			}
			if dev := scores[0].Metrics[metric]; dev > top {
				top, test = dev, scores[1]
				test.Name = fmt.Sprintf("BM25 (k1 %s, b %s)", k1, b)
			}
		}
	}
	return test, nil
}
