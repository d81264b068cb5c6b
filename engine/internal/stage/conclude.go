package stage

import (
	"context"

	"ddro/engine/corpus"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/retriever"
	"ddro/engine/run"
	"ddro/engine/train"
)

// SFT is scored on this many of its own training queries, to see whether it has memorised them.
const memorySample = 300

// conclude saves rankings, so that comparing needs no model. A trial is ranked on dev alone, and one
// with a budget of dev queries is not ranked at all.
func (a *attempt) conclude(ctx context.Context) error {
	splits := []string{corpus.Dev, corpus.Test}
	if a.run.Kind != run.SFT && a.run.Settings.DDRO.DevQueries > 0 {
		splits = nil
	} else if a.run.Trial {
		splits = splits[:1]
	}
	model := a.trainer.Model(a.run)
	defer model.Unload() // the next run needs the room
	evaluator := evaluate.Evaluator{Corpus: a.trainer.Corpus, Cache: a.trainer.Dir.Cache()}
	for _, split := range splits {
		if len(a.trainer.Corpus.Split(split)) == 0 {
			continue
		}
		if _, err := evaluator.Rankings(ctx, model, split, retriever.TopK, a.log.report); err != nil {
			return err
		}
	}
	if a.run.Kind != run.SFT || a.run.Settings.DDRO.Teacher != "" { // a teacher is the remedy
		return nil
	}
	return a.noteMemorising(ctx, model)
}

func (a *attempt) noteMemorising(ctx context.Context, model *retriever.Model) error {
	h, err := a.run.History()
	if err != nil {
		return err
	}
	onDev, checked := h.Best()
	seen := evaluate.Sample(a.trainer.Corpus.Split(corpus.Train), memorySample)
	if !checked || len(seen) == 0 {
		return nil
	}
	rankings, err := model.Retrieve(ctx, seen, retriever.TopK, nil)
	if err != nil {
		return err
	}
	metrics, err := evaluate.Measure(a.trainer.Corpus, rankings, corpus.Train, seen)
	if err != nil {
		return err
	}
	return a.log.note(train.Memorised(metrics["MRR@10"], onDev.Value))
}
