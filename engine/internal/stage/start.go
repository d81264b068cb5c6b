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
	if a.carried != nil {
		return a.carried()
	}
	if a.preferences != nil {
		return a.preferences.Reference.Load()
	}
	options, err := a.trainable()
	if err != nil {
		return nil, err
	}
	c, baseDir := a.run.Settings, ""
	if c.Model.FromContent() {
		return a.modelFromContent(ctx, options)
	}
	if c.Model.Base != "" {
		baseDir, err = a.trainer.Dir.Model(ctx, c.Model.Base, a.log.report)
		if err != nil {
			return nil, err
		}
	}
	return models.New(baseDir, a.docids, c, options)
}

func (a *attempt) modelFromContent(ctx context.Context, options t5.Options) (*t5.Model, error) {
	documents, err := a.trainer.Supervised.Documents(ctx, a.run.Settings, a.docids, a.log.report)
	if err != nil {
		return nil, err
	}
	defer func() { _ = documents.Close() }()
	content := models.Content{Corpus: a.trainer.Corpus, Documents: documents, Report: a.log.report, Note: a.log.note}
	if a.run.Settings.Model.Encoder != "" {
		encoder, done, err := a.openEncoder(ctx)
		if err != nil {
			return nil, err
		}
		defer done()
		content.Encoder = encoder
	}
	return models.FromContent(ctx, content, a.docids, a.run.Settings, options)
}

func unreadable(err error) error {
	return fmt.Errorf("the checkpoint to resume from cannot be read; restore it, or delete the run's folder to start again: %w", err)
}

func (a *attempt) trainable() (t5.Options, error) {
	options, err := models.Compute(a.trainer.Today())
	options.Trainable, options.EmbeddingsOnly = true, a.run.Settings.Model.EmbeddingsOnly()
	options.HoldsLengths = a.run.Kind == run.DDRO && a.run.Settings.DDRO.HoldLengths && a.run.Settings.Model.FromContent()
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

// loadFrozenReference reads the parent's best checkpoint in the form that answers fastest.
func (a *attempt) loadFrozenReference() (model *t5.Model, err error) {
	parent, err := a.trainer.Catalog.Run(a.run.Parent)
	if err != nil {
		return nil, err
	}
	options, err := models.Compute(a.trainer.Today())
	if err != nil {
		return nil, err
	}
	err = parent.LoadBest(func(best run.Checkpoint) error {
		model, err = models.Load(best.Dir, a.docids, a.trainer.Model(parent).Settings, options)
		return err
	})
	return model, err
}

func (a *attempt) loadBest(r *run.Run) (model *t5.Model, err error) {
	err = r.LoadBest(func(best run.Checkpoint) error {
		model, err = a.load(r, best)
		return err
	})
	return model, err
}
