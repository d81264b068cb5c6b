package stage

import (
	"cmp"
	"context"
	"errors"

	"ddro/engine/doctor"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/models"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/trainset"
	"ddro/engine/policy"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/engine/t5"
	"ddro/engine/train"
)

// An attempt is this process's turn at training a run.
type attempt struct {
	trainer *Trainer
	run     *run.Run
	turn    *run.Attempt
	log     *journal

	docids      *prepared.Docids
	preferences *trainset.Preferences     // nil for SFT, which has no reference
	carried     func() (*t5.Model, error) // where an update starts
}

// work prepares the run's task, trains, and saves the rankings that a comparison will want.
func (a *attempt) work(ctx context.Context) (err error) {
	warning, err := doctor.BeforeTraining(a.trainer.Today())
	if err := cmp.Or(err, a.log.note(warning)); err != nil {
		return err
	}
	ctx, err = a.trainer.pinned(ctx, a.run)
	if err != nil {
		return err
	}
	if a.run.Updates != "" {
		return a.update(ctx)
	}
	if err := a.prepare(ctx); err != nil {
		return err
	}
	task, release, err := a.task(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, release()) }()
	check, err := newDevCheck(ctx, a.trainer.Corpus, a.run, a.docids, a.preferences, task)
	if err != nil {
		return err
	}
	if err := a.fit(ctx, task, check); err != nil {
		return err
	}
	return a.conclude(ctx)
}

// prepare finds the docids and, for a run that starts from another, what its lists come from.
func (a *attempt) prepare(ctx context.Context) (err error) {
	t := a.trainer
	if err := t.checkInputs(ctx, a.run); err != nil {
		return err
	}
	if err := a.checkMemory(ctx, 0); err != nil {
		return err
	}
	a.docids, err = t.Model(a.run).Docids(ctx, a.log.report)
	if err != nil {
		return err
	}
	if err := a.checkMemory(ctx, a.docids.Vocabulary); err != nil {
		return err
	}
	if trie := a.docids.Trie; len(trie.Docs(trie.Leaf(0))) == t.Corpus.Len() {
		return errors.New("every document has the same docid, so there is nothing to learn: set docid.unique = true")
	}
	if a.run.Parent == "" {
		return nil
	}
	parent, err := t.Catalog.Run(a.run.Parent)
	if err != nil {
		return err
	}
	a.preferences, err = t.preferences(ctx, a.run, a.log.report)
	if err != nil {
		return err
	}
	a.preferences.Docids = a.docids
	a.preferences.Reference = trainset.Reference{
		// The ID is not enough: a run that is deleted and trained again may have other weights.
		Key:  cache.Key(parent.ID, parent.Created.UnixNano(), models.Hardware(t.Today())),
		Load: func() (*t5.Model, error) { return a.loadBest(parent) },
		Score: func(ctx context.Context, reference policy.Policy, lists []train.List, progress func(done int)) ([][]float32, error) {
			return a.scoreByReference(ctx, parent, reference, lists, progress)
		},
	}
	return nil
}

// fit holds the model and the optimiser's state for no longer than the training itself.
func (a *attempt) fit(ctx context.Context, task train.Task, check *devCheck) error {
	a.log.report(progress.Update{Task: "loading the model"})
	model, err := a.startingModel(ctx)
	if err != nil {
		return err
	}
	defer model.Close()
	loop := a.newLoop(model, task, len(check.queries))
	defer loop.Close()
	if latest, resuming := a.run.Latest(); resuming {
		if err := loop.Resume(latest.Dir); err != nil {
			return unreadable(err)
		}
	} else if err := a.log.note(a.trainer.Catalog.WhyNew(a.run)); err != nil {
		return err
	}
	copies, err := a.replicateStart(ctx, &loop.Optimiser)
	if err != nil {
		return err
	}
	defer copies.Close()
	loop.Check = func(ctx context.Context) (map[string]float64, error) { return check.score(ctx, copies) }
	if copies.Processes() > 1 {
		loop.Spread = func(step int, batch train.Batch) (map[string]float64, error) { return copies.step(ctx, step, batch) }
	}
	return loop.Run(ctx)
}

// newOptimiser also gives the model the run's dropout.
func (a *attempt) newOptimiser(model *t5.Model) train.Optimiser {
	c := a.run.Settings
	clip := c.SFT.Clip
	model.Dropout = c.Model.Dropout
	if a.run.Kind == run.DDRO {
		clip, model.Dropout = c.DDRO.Clip, 0
	}
	return train.Optimiser{
		Policy: models.Policy(model, a.docids, c),
		Seed:   c.Seed, Decay: c.SFT.WeightDecay, Clip: clip, Epsilon: c.SFT.Epsilon, MicroBatch: a.trainer.Today().Train.MicroBatch,
		EmbeddingRate: c.SFT.EmbeddingLearningRate / c.SFT.LearningRate,
	}
}

// newLoop takes from today's settings only what does not shape the run.
func (a *attempt) newLoop(model *t5.Model, task train.Task, devQueries int) *train.Trainer {
	c, today := a.run.Settings, a.trainer.Today()
	loop := &train.Trainer{
		Optimiser: a.newOptimiser(model),
		Settings:  c.Train,
		Continues: a.run.Parent != "" || c.Model.FromContent(),
		Watch:     train.Watch{Documents: a.trainer.Corpus.Len(), DevQueries: devQueries, Reference: a.run.Parent != ""},
		Log:       a.log.add,
		Save: func(step int, best bool, write func(dir string) error) error {
			return a.turn.Save(step, best, func(dir string) error { return cmp.Or(write(dir), a.docids.CopyTokenizer(dir)) })
		},
	}
	loop.Task = task
	loop.Settings.CheckpointSeconds = today.Train.CheckpointSeconds
	if a.run.Kind == run.DDRO {
		loop.Patience, loop.Watch.Beta = c.DDRO.Patience, c.DDRO.Beta
	}
	if a.run.Updates != "" { // its last step is kept, since dev may have no query for a new document
		loop.Settings.DevChecks, loop.Continues, loop.Watch = 1, train.Steps(task) == 0, train.Watch{}
	}
	return loop
}
