package stage

import (
	"context"
	"fmt"

	"ddro/engine/internal/models"
	"ddro/engine/run"
	"ddro/engine/t5"
)

// startingModel is the run's latest checkpoint, or else its reference, or else a new model.
func (a *attempt) startingModel(ctx context.Context) (*t5.Model, error) {
	if latest, resuming := a.run.Latest(); resuming {
		if err := a.run.CheckState(latest); err != nil {
			return nil, err
		}
		model, err := a.load(a.run, latest)
		if err != nil {
			return nil, unreadable(err)
		}
		return model, nil
	}
	if a.preferences != nil {
		return a.preferences.Reference.Load()
	}
	options, err := a.trainable()
	if err != nil {
		return nil, err
	}
	c, baseDir := a.run.Settings, ""
	if c.Model.Base != "" {
		baseDir, err = a.trainer.Dir.Model(ctx, c.Model.Base, a.log.report)
		if err != nil {
			return nil, err
		}
	}
	return models.New(baseDir, a.docids, c, options)
}

func unreadable(err error) error {
	return fmt.Errorf("the checkpoint to resume from cannot be read; restore it, or delete the run's folder to start again: %w", err)
}

func (a *attempt) trainable() (t5.Options, error) {
	options, err := models.Compute(a.trainer.Today())
	options.Trainable = true
	return options, err
}

// load reads a checkpoint to be trained. So is a reference read, so that it computes as the policy will.
func (a *attempt) load(r *run.Run, checkpoint run.Checkpoint) (*t5.Model, error) {
	options, err := a.trainable()
	if err != nil {
		return nil, err
	}
	return models.Load(checkpoint.Dir, a.docids, a.trainer.Model(r).Settings, options)
}

func (a *attempt) loadBest(r *run.Run) (model *t5.Model, err error) {
	err = r.LoadBest(func(best run.Checkpoint) error {
		model, err = a.load(r, best)
		return err
	})
	return model, err
}
