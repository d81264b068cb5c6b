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
		rows = append(rows, tuned)
		if !a.control {
			continue
		}
		control, err := l.tune("its control", controlRates, func(seed int, rate string) (*run.Run, error) {
			return l.Control(tuned.runs[seed], "control.learning_rate="+rate)
		})
		if err != nil {
			return nil, err
		}
		rows = append(rows, control)
	}
	for _, tuned := range rows[1].runs {
		reference, err := l.Run(tuned.Parent)
		if err != nil {
			return nil, err
		}
		rows[0].runs = append(rows[0].runs, reference)
	}
	return rows, nil
}

// tune chooses a learning rate with the first seed, by the best dev check and then by the last, and
// trains the other seeds at that rate.
func (l lab) tune(name string, rates []string, plan func(seed int, rate string) (*run.Run, error)) (row, error) {
	chosen, top := row{name: name}, [2]float64{-1, -1}
	train := func(seed int, rate string) (*run.Run, *run.History, error) {
		r, err := plan(seed, rate)
		if err != nil {
			return nil, nil, err
		}
		start := time.Now()
		if err := l.Train(l.ctx, []*run.Run{r}, nil); err != nil {
			return nil, nil, err
		}
		fmt.Fprintf(os.Stderr, "%s: %s, seed %d, rate %s: %.0f s\n", l.name, name, seed, rate, time.Since(start).Seconds())
		h, err := r.History()
		return r, h, err
	}
	for _, rate := range rates {
		r, h, err := train(0, rate)
		if err != nil {
			return chosen, err
		}
		best, _ := h.Best()
		last, _ := h.Last(run.DevMRR)
		if best.Value > top[0] || best.Value == top[0] && last.Value > top[1] {
			chosen.rate, chosen.runs, top = rate, []*run.Run{r}, [2]float64{best.Value, last.Value}
		}
	}
	for seed := 1; seed < l.seeds; seed++ {
		r, _, err := train(seed, chosen.rate)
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
