package stage

import (
	"context"
	"errors"
	"fmt"

	"ddro/engine/corpus"
	"ddro/engine/internal/trainset"
	"ddro/engine/run"
	"ddro/engine/train"
)

// task gives what the run trains on. It may read a mapped file until it is released.
func (a *attempt) task(ctx context.Context) (task train.Task, release func() error, err error) {
	if a.run.Kind != run.SFT && trainset.Draws(a.run.Settings.DDRO) {
		return a.drawnTask(ctx)
	}
	if a.run.Kind == run.DDRO {
		task, err = a.preferenceTask(ctx)
		return task, func() error { return nil }, err
	}
	documents, err := a.trainer.Supervised.Documents(ctx, a.run.Settings, a.docids, a.log.report)
	if err != nil {
		return nil, nil, err
	}
	if a.run.Kind == run.Control {
		task, err = a.controlTask(ctx, documents)
	} else {
		task, err = a.sftTask(ctx, documents)
	}
	if err != nil {
		return nil, nil, errors.Join(err, documents.Close())
	}
	return task, documents.Close, nil
}

func (a *attempt) preferenceTask(ctx context.Context) (train.Task, error) {
	lists, note, err := a.preferences.Training(ctx)
	if err != nil {
		return nil, err
	}
	c := a.run.Settings
	return train.NewPreference(lists, a.docids.Table, c.DDRO, c.Seed), a.log.note(note)
}

// drawnTask is a preference stage whose lists are made at every step, or its control.
func (a *attempt) drawnTask(ctx context.Context) (task train.Task, release func() error, err error) {
	c := a.run.Settings
	draw, err := a.preferences.Draw()
	if err != nil {
		return nil, nil, err
	}
	if a.run.Kind == run.Control {
		steps, err := a.matchedSteps()
		return train.NewDrawnControl(steps, draw.Examples, a.docids.Table, c.Control.LearningRate), func() error { return nil }, err
	}
	if draw.PerEpoch() == 0 {
		if err := a.log.note(trainset.NoQueries); err != nil {
			return nil, nil, err
		}
	}
	lists, free, err := a.drawLists(ctx, draw)
	if err != nil {
		return nil, nil, err
	}
	return train.NewDrawnPreference(draw.PerEpoch(), lists, a.docids.Table, c.DDRO), func() error { free(); return nil }, nil
}

func (a *attempt) sftTask(ctx context.Context, documents train.Documents) (train.Task, error) {
	c, supervised := a.run.Settings, a.trainer.Supervised
	sources, err := supervised.Sources(ctx, c, a.docids, documents, a.log.report)
	if err != nil {
		return nil, err
	}
	note, err := supervised.Pseudo.CheckFile(ctx, c, a.log.report)
	if err == nil && a.log.step == 0 { // a resumed run has said it already
		err = errors.Join(a.log.note(note), a.log.note(misfitRecipe(c)))
	}
	if err != nil {
		return nil, err
	}
	task := train.NewSFT(sources, a.docids.Table, c.SFT, c.Seed)
	if train.Steps(task) == 0 {
		return nil, errors.New("SFT has no examples: raise sft.indexing_epochs, sft.pseudo_epochs or sft.query_epochs")
	}
	return task, nil
}

// controlTask takes as many steps as its DDRO run did, and is given a teacher's queries too.
func (a *attempt) controlTask(ctx context.Context, documents train.Documents) (train.Task, error) {
	c := a.run.Settings
	wanted := c
	if c.SFT.Order == "staged" && c.SFT.QueryEpochs > 0 && len(a.trainer.Corpus.Split(corpus.Train)) > 0 {
		wanted.SFT.PseudoEpochs = 0 // it continues the last stage alone, so none need be generated
	}
	sources, err := a.trainer.Supervised.Sources(ctx, wanted, a.docids, documents, a.log.report)
	if err != nil {
		return nil, err
	}
	steps, err := a.matchedSteps()
	if err != nil {
		return nil, err
	}
	settings := c.SFT
	settings.LearningRate = c.Control.LearningRate
	extra := []train.Source{train.Fixed("teacher's query", a.preferences.TeacherExamples(), c.Model.InputTokens)}
	return train.NewControl(sources, extra, a.docids.Table, settings, c.Seed, steps), nil
}

// matchedSteps counts the steps that a control's DDRO run took.
func (a *attempt) matchedSteps() (int, error) {
	matched, err := a.trainer.Catalog.Run(a.run.Matches)
	if err != nil {
		return 0, err
	}
	last, ok := matched.Latest()
	if !ok {
		return 0, fmt.Errorf("%s %w", matched.ID, run.ErrNoCheckpoint)
	}
	return last.Step, nil
}
