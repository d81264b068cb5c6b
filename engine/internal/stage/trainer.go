package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/catalog"
	"ddro/engine/internal/changes"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/trainset"
	"ddro/engine/internal/workdir"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/engine/team"
)

// A Trainer trains one run at a time.
type Trainer struct {
	Dir        workdir.Dir
	Corpus     *corpus.Corpus
	Catalog    *catalog.Catalog
	Today      func() config.Config
	Supervised *trainset.Supervised

	// Model gives a run's model, and so its docids.
	Model func(*run.Run) *retriever.Model
	// Changes compares today's documents with those of an outdated run.
	Changes func(*run.Run) (changes.Changes, error)
	// System gives the retriever that one of a run's settings names, or nil for an empty name.
	System func(ctx context.Context, setting, name string, of *run.Run, report progress.Reporter) (retriever.Retriever, error)
}

// train takes one run as far as it will go, and logs how that ended.
func (t *Trainer) train(ctx context.Context, r *run.Run, observe Observer) (err error) {
	turn, err := r.Begin()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, turn.Close()) }()
	log := &journal{turn: turn, run: r, observe: observe}
	if latest, ok := r.Latest(); ok {
		log.step = latest.Step
	}
	if err := log.add(run.Event{Kind: run.Started, Step: log.step, Text: t.hardware(team.From(ctx))}); err != nil {
		return err
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		for ; ctx.Err() == nil; time.Sleep(newsInterval) {
			if turn.StopRequested() {
				stop(fmt.Errorf("%s: %w", r.ID, ErrStopped))
			}
		}
	}()

	own, err := t.onQueriesOf(r)
	if err == nil {
		err = (&attempt{trainer: own, run: r, turn: turn, log: log}).work(ctx)
	}
	end := run.Event{Kind: run.Finished, Step: log.step}
	if lost := context.Cause(ctx); err != nil && errors.Is(lost, team.ErrLost) {
		end.Kind, end.Text, err = run.Failed, lost.Error(), fmt.Errorf("%s: %w", r.ID, lost)
	} else if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		end.Kind, err = run.Stopped, ctx.Err()
		if cause := context.Cause(ctx); errors.Is(cause, ErrStopped) {
			err = cause
		}
	} else if err != nil {
		end.Kind, end.Text = run.Failed, err.Error()
		err = fmt.Errorf("%s: %w", r.ID, err)
	}
	err = cmp.Or(err, log.add(end))
	if err == nil && r.Updates != "" {
		return t.Catalog.Relabel()
	}
	return err
}

// onQueriesOf returns a trainer whose training queries are those that a run has recorded as its own.
func (t *Trainer) onQueriesOf(r *run.Run) (*Trainer, error) {
	collection, err := t.Catalog.TrainingCorpus(r)
	own := *t
	own.Corpus = collection
	own.Supervised = &trainset.Supervised{Dir: t.Dir, Corpus: collection, Indexes: t.Supervised.Indexes, Pseudo: t.Supervised.Pseudo}
	return &own, err
}

// checkInputs reads the files that a run will need, so that a fault in one is found before any training.
func (t *Trainer) checkInputs(ctx context.Context, r *run.Run) error {
	if err := t.Catalog.CheckUnchanged(r); err != nil || r.Updates != "" {
		return err
	}
	if r.Kind != run.DDRO {
		_, err := t.Supervised.Pseudo.CheckFile(ctx, r.Settings, nil)
		return err
	}
	preferences, err := t.preferences(ctx, r, nil)
	if err != nil {
		return err
	}
	return preferences.Check(ctx)
}

// preferences finds the systems that a run's lists come from. The docids and the reference are left to the caller.
func (t *Trainer) preferences(ctx context.Context, r *run.Run, report progress.Reporter) (*trainset.Preferences, error) {
	c := r.Settings
	teacher, err := t.System(ctx, "ddro.teacher", c.DDRO.Teacher, r, report)
	if err != nil {
		return nil, err
	}
	negatives, err := t.System(ctx, "ddro.negatives_from", trainset.NegativesSystem(c.DDRO), r, report)
	if err != nil {
		return nil, err
	}
	return &trainset.Preferences{Dir: t.Dir, Corpus: t.Corpus, Settings: c, Report: report, Teacher: teacher, Negatives: negatives}, nil
}
