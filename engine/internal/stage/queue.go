package stage

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"ddro/engine/internal/catalog"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
)

// ErrStopped means that a run saved and stopped because another process asked it to.
var ErrStopped = errors.New("stopped on request")

// An Observer, which may be nil, is told each event as it is logged.
type Observer = func(*run.Run, run.Event)

// A Queue decides which run trains when, here or under Slurm.
type Queue struct {
	Dir     workdir.Dir
	Catalog *catalog.Catalog
	Planner *Planner
	Trainer *Trainer
}

// Train trains runs in this process, each after those that it needs. It skips what is done, and resumes
// what was begun. Runs that it does not reach leave the queue.
func (q *Queue) Train(ctx context.Context, runs []*run.Run, observe Observer) error {
	runs, err := q.Planner.lineage(runs...)
	if err != nil {
		return err
	}
	damage := q.checkFinished(runs)
	runs = slices.DeleteFunc(runs, func(r *run.Run) bool { return q.Catalog.State(r) == run.Done })
	if damage != nil {
		return q.abandon(runs, damage)
	}
	if err := q.leaveToSlurm(ctx, runs); err != nil {
		return err
	}
	for _, r := range runs {
		err = q.Trainer.checkAhead(ctx, r)
		if err != nil {
			break
		}
	}
	for err == nil && len(runs) > 0 {
		err = q.Trainer.train(ctx, runs[0], observe)
		if errors.Is(err, run.ErrBusy) {
			return err // the queue is the other trainer's
		}
		runs = runs[1:]
	}
	return q.abandon(runs, err)
}

// checkFinished finds the runs that count as trained, and whose weights have been damaged since.
func (q *Queue) checkFinished(runs []*run.Run) (damage error) {
	for _, r := range runs {
		if best, saved := r.Best(); saved && q.Catalog.State(r) == run.Done {
			damage = errors.Join(damage, r.CheckModel(best))
		}
	}
	return damage
}

// abandon takes runs that nothing is going to train out of the queue. It returns err, and its own errors.
func (q *Queue) abandon(runs []*run.Run, err error) error {
	for _, r := range runs {
		if q.Catalog.State(r) == run.Queued && !submitted(r) {
			err = errors.Join(err, r.Cancel())
		}
	}
	return err
}

// Drain trains the queued runs, oldest first, until none is left. It returns at once if another
// process is doing so. A run that stops or fails takes those that wait for it out of the queue, and
// the others go on.
func (q *Queue) Drain(ctx context.Context, observe Observer) error {
	var failures error
	skip := map[string]bool{} // runs that stay queued though they cannot be trained here
	// The queue is looked at again after the lock is given up, for a run that was added just before.
	for q.nextQueued(skip) != nil {
		lock := flock.New(filepath.Join(q.Dir.Runs(), ".queue"))
		if locked, err := lock.TryLock(); !locked {
			return errors.Join(failures, err)
		}
		for r := q.nextQueued(skip); r != nil && ctx.Err() == nil; r = q.nextQueued(skip) {
			err := q.Trainer.train(ctx, r, observe)
			if err == nil {
				continue
			}
			if errors.Is(err, run.ErrBusy) {
				skip[r.ID] = true
				continue
			}
			if !errors.Is(err, ErrStopped) && ctx.Err() == nil {
				skip[r.ID] = q.Catalog.State(r) == run.Queued
				failures = errors.Join(failures, err)
			}
			failures = errors.Join(failures, q.stopWaiting(r))
		}
		if err := errors.Join(lock.Unlock(), ctx.Err()); err != nil {
			return errors.Join(failures, err)
		}
	}
	return failures
}

// nextQueued gives the oldest queued run that waits for nothing, or nil.
func (q *Queue) nextQueued(skip map[string]bool) *run.Run {
	runs, _ := q.Catalog.Runs()
	for _, r := range runs {
		if skip[r.ID] || q.Catalog.State(r) != run.Queued || submitted(r) {
			continue
		}
		needed, _ := q.Planner.needs(r) // training reports what is wrong, on the run itself
		if !slices.ContainsFunc(needed, func(other *run.Run) bool { return q.Catalog.State(other) != run.Done }) {
			return r
		}
	}
	return nil
}

// Add puts runs that have stopped, failed or died back in the queue, with any such run that they need.
func (q *Queue) Add(runs ...*run.Run) error {
	runs, err := q.Planner.lineage(runs...)
	for _, r := range runs {
		if state := q.Catalog.State(r); state != run.Queued && state != run.Done {
			err = errors.Join(err, r.Requeue())
		}
	}
	return err
}

// Stop has runs save and stop, or leave the queue, along with all that wait for them.
func (q *Queue) Stop(runs ...*run.Run) error {
	var err error
	for _, r := range runs {
		if q.Catalog.State(r) != run.Done {
			err = errors.Join(err, q.stopWaiting(r), withdraw(r), r.Cancel())
		}
	}
	return err
}

// stopWaiting takes the runs that wait for this one out of the queue.
func (q *Queue) stopWaiting(awaited *run.Run) error {
	runs, _ := q.Catalog.Runs()
	var err error
	for _, r := range runs {
		before, _ := q.Planner.lineage(r)
		if r.ID != awaited.ID && slices.ContainsFunc(before, func(other *run.Run) bool { return other.ID == awaited.ID }) && q.Catalog.State(r) == run.Queued {
			err = errors.Join(err, withdraw(r), r.Cancel())
		}
	}
	return err
}
