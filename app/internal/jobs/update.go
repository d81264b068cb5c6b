package jobs

import (
	"context"
	"errors"

	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/views/train"
)

// Updater is the part of a workspace that carries runs over to other documents.
type Updater interface {
	Plan(names ...string) ([]*run.Run, error)
	Report(ctx context.Context, name, split string, report progress.Reporter) (engine.Updated, error)
}

type updateJobs struct {
	Updater
	teacher Teacher
	changed func()
}

// Update returns the Train pane's jobs for a collection that has changed. They call changed after making a run.
func Update(updater Updater, teacher Teacher, changed func()) []Job {
	j := updateJobs{updater, teacher, changed}
	return []Job{For(j.plan), For(j.measure), For(j.teachAgain)}
}

func (j updateJobs) plan(context.Context, train.Update, progress.Reporter) (ids []string, err error) {
	runs, err := j.Plan()
	if err == nil && len(runs) == 0 {
		return nil, errors.New("there is nothing to update")
	}
	for _, r := range runs {
		ids = append(ids, r.ID)
	}
	return ids, err
}

func (j updateJobs) teachAgain(ctx context.Context, _ train.TeachAgain, report progress.Reporter) (train.Retaught, error) {
	defer j.changed()
	taught, err := j.teacher.TeachAgain(ctx, report)
	return train.Retaught{Parent: taught.Parent, Met: taught.Met(), Of: len(taught.Lessons)}, err
}

func (j updateJobs) measure(ctx context.Context, in train.Measure, report progress.Reporter) (train.Updated, error) {
	u, err := j.Report(ctx, in.ID, corpus.Dev, report)
	shift := func(s diagnosis.Shift) train.Shift {
		return train.Shift{Queries: s.Queries, Before: s.Before, After: s.After}
	}
	return train.Updated{Changes: u.Changes.String(), Old: shift(u.Old), New: shift(u.New), Found: u.Found, Probed: u.Probed}, err
}
