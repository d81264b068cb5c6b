package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"ddro/engine/corpus"
	"ddro/engine/run"
	"ddro/engine/t5"
	"ddro/engine/train"
)

// SFT is scored on this many of its own training queries, to see whether it has memorised them.
const memorySample = 300

// work prepares the run's task, trains, and saves the rankings that a comparison will want.
func (a *attempt) work(ctx context.Context) (err error) {
	if err := a.checkInputs(ctx, a.run); err != nil {
		return err
	}
	a.docids, err = a.docidsOf(ctx, a.run, a.report)
	if err != nil {
		return err
	}
	if trie := a.docids.Trie; len(trie.Docs(trie.Leaf(0))) == a.corpus.Len() {
		return errors.New("every document has the same docid, so there is nothing to learn: set docid.unique = true")
	}
	trainer := a.newTrainer()
	check := &devCheck{attempt: a, queries: a.devSample(a.run.Kind, a.settings)}
	if a.run.Kind == run.DDRO {
		check.preference, err = a.preference(ctx)
		trainer.Task = check.preference
	} else {
		var release func() error
		trainer.Task, release, err = a.supervised(ctx)
		if err == nil {
			defer func() { err = errors.Join(err, release()) }()
		}
	}
	if err != nil {
		return err
	}
	if err := check.prepare(ctx); err != nil {
		return err
	}
	if err := a.fit(ctx, trainer, check); err != nil {
		return err
	}
	return a.conclude(ctx)
}

func (a *attempt) newTrainer() *train.Trainer {
	c, today := a.settings, a.Config()
	t := &train.Trainer{
		Optimiser: train.Optimiser{
			Seed: c.Seed, Decay: c.SFT.WeightDecay, Clip: c.SFT.Clip, MicroBatch: today.Train.MicroBatch,
			EmbeddingRate: c.SFT.EmbeddingLearningRate / c.SFT.LearningRate,
		},
		Settings:  c.Train,
		Continues: a.run.Parent != "",
		Watch:     train.Watch{Documents: a.corpus.Len(), DevQueries: len(a.devSample(a.run.Kind, c))},
		Log:       a.log,
		Save: func(step int, best bool, write func(dir string) error) error {
			return a.Save(step, best, func(dir string) error { return cmp.Or(write(dir), a.docids.CopyTokenizer(dir)) })
		},
	}
	t.Settings.CheckpointSeconds = today.Train.CheckpointSeconds
	if a.run.Kind == run.DDRO {
		t.Clip, t.Patience, t.Watch.Beta = c.DDRO.Clip, c.DDRO.Patience, c.DDRO.Beta
	}
	return t
}

// fit holds the model and the optimiser's state for no longer than the training itself.
func (a *attempt) fit(ctx context.Context, t *train.Trainer, check *devCheck) error {
	a.report(Progress{Task: "loading the model"})
	latest, resuming := a.run.Latest()
	var model *t5.Model
	var err error
	switch {
	case resuming:
		model, err = a.loadModel(a.run, latest.Dir, true)
		if err != nil {
			err = unreadable(err)
		}
	case a.run.Parent != "":
		model, err = a.loadReference()
	default:
		model, err = a.newModel(ctx, a.settings, a.docids, a.report)
	}
	if err != nil {
		return err
	}
	defer model.Close()
	defer t.Close()
	model.Dropout = a.settings.Model.Dropout
	if a.run.Kind == run.DDRO {
		model.Dropout = 0
	}
	t.Policy = newPolicy(model, a.docids, a.settings)
	t.Check = func(ctx context.Context) (map[string]float64, error) { return check.score(ctx, t.Policy) }
	if resuming {
		if err := t.Resume(latest.Dir); err != nil {
			return unreadable(err)
		}
	} else if err := a.note(a.catalog.WhyNew(a.run)); err != nil {
		return err
	}
	return t.Run(ctx)
}

func unreadable(err error) error {
	return fmt.Errorf("the checkpoint to resume from cannot be read; restore it, or delete the run's folder to start again: %w", err)
}

// loadReference loads the parent's best checkpoint to be trained, so that it computes as the policy will.
func (a *attempt) loadReference() (model *t5.Model, err error) {
	parent, err := a.Run(a.run.Parent)
	if err != nil {
		return nil, err
	}
	err = parent.LoadBest(func(c run.Checkpoint) error {
		model, err = a.loadModel(parent, c.Dir, true)
		return err
	})
	return model, err
}

// conclude saves rankings, so that comparing needs no model. A trial is chosen on dev alone, and one on
// a budget is spared even that.
func (a *attempt) conclude(ctx context.Context) error {
	splits := []string{corpus.Dev, corpus.Test}
	if a.run.Kind != run.SFT && a.settings.DDRO.DevQueries > 0 {
		splits = nil
	} else if a.run.Trial {
		splits = splits[:1]
	}
	for _, split := range splits {
		if len(a.corpus.Split(split)) == 0 {
			continue
		}
		if _, err := a.Rankings(ctx, a.run.ID, split, a.report); err != nil {
			return err
		}
	}
	h, err := a.run.History()
	best, checked := h.Best()
	seen := sample(a.corpus.Split(corpus.Train), memorySample)
	if err != nil || a.run.Kind != run.SFT || !checked || len(seen) == 0 {
		return err
	}
	rankings, err := a.rank(ctx, a.run, seen, nil)
	if err != nil {
		return err
	}
	metrics, err := a.measure(rankings, corpus.Train, seen)
	return cmp.Or(err, a.note(train.Memorised(metrics["MRR@10"], best.Value)))
}
