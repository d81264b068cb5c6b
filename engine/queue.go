package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/gofrs/flock"

	"ddro/engine/run"
)

// ErrStopped means that a run saved and stopped because another process asked it to.
var ErrStopped = errors.New("stopped on request")

// Train trains runs in this process, each after those that it needs. It skips what is done, and resumes
// what was begun. When the context ends it saves, and returns the context's error. observe, which may be
// nil, is told each event as it is logged. Runs that it does not reach leave the queue.
func (w *Workspace) Train(ctx context.Context, runs []*run.Run, observe func(*run.Run, run.Event)) error {
	runs, err := w.lineage(runs...)
	if err != nil {
		return err
	}
	runs = slices.DeleteFunc(runs, func(r *run.Run) bool { return stateOf(r) == run.Done })
	if err := w.leaveToSlurm(ctx, runs); err != nil {
		return err
	}
	for _, r := range runs {
		err = w.checkInputs(ctx, r)
		if err != nil {
			break
		}
	}
	for err == nil && len(runs) > 0 {
		err = w.train(ctx, runs[0], observe)
		if errors.Is(err, run.ErrBusy) {
			return err // the queue is the other trainer's
		}
		runs = runs[1:]
	}
	return abandon(runs, err)
}

// abandon takes runs that nothing is going to train out of the queue. It returns err, and its own errors.
func abandon(runs []*run.Run, err error) error {
	for _, r := range runs {
		if stateOf(r) == run.Queued && !submitted(r) {
			err = errors.Join(err, r.Cancel())
		}
	}
	return err
}

// TrainQueue trains the queued runs, oldest first, until none is left. It returns at once if another
// process is doing so. A run that stops or fails takes those that wait for it out of the queue, and
// the others go on.
func (w *Workspace) TrainQueue(ctx context.Context, observe func(*run.Run, run.Event)) error {
	var failures error
	// A run queued just as the lock was being given up is seen by the look that follows.
	for failed := map[string]bool{}; w.nextQueued(failed) != nil; {
		lock := flock.New(w.path("runs", ".queue"))
		if locked, err := lock.TryLock(); !locked {
			return errors.Join(failures, err)
		}
		for r := w.nextQueued(failed); r != nil && ctx.Err() == nil; r = w.nextQueued(failed) {
			err := w.train(ctx, r, observe)
			if err == nil || errors.Is(err, run.ErrBusy) {
				failed[r.ID] = err != nil
				continue
			}
			if !errors.Is(err, ErrStopped) && ctx.Err() == nil {
				failed[r.ID], failures = stateOf(r) == run.Queued, errors.Join(failures, err)
			}
			failures = errors.Join(failures, w.stopWaiting(r))
		}
		if err := errors.Join(lock.Unlock(), ctx.Err()); err != nil {
			return errors.Join(failures, err)
		}
	}
	return failures
}

// nextQueued gives the oldest queued run that waits for nothing, or nil.
func (w *Workspace) nextQueued(skip map[string]bool) *run.Run {
	runs, _ := w.Runs()
	for _, r := range runs {
		if skip[r.ID] || stateOf(r) != run.Queued || submitted(r) {
			continue
		}
		needed, _ := w.needs(r) // training reports what is wrong, on the run itself
		if !slices.ContainsFunc(needed, func(other *run.Run) bool { return stateOf(other) != run.Done }) {
			return r
		}
	}
	return nil
}

// Queue puts runs that have stopped, failed or died back in the queue, with any such run that they need.
func (w *Workspace) Queue(runs ...*run.Run) error {
	runs, err := w.lineage(runs...)
	for _, r := range runs {
		if state := stateOf(r); state != run.Queued && state != run.Done {
			err = errors.Join(err, r.Requeue())
		}
	}
	return err
}

// Stop has runs save and stop, or leave the queue, along with all that wait for them.
func (w *Workspace) Stop(runs ...*run.Run) error {
	var err error
	for _, r := range runs {
		if stateOf(r) != run.Done {
			err = errors.Join(err, w.stopWaiting(r), withdraw(r), r.Cancel())
		}
	}
	return err
}

// stopWaiting takes the runs that wait for this one out of the queue.
func (w *Workspace) stopWaiting(awaited *run.Run) error {
	runs, _ := w.Runs()
	var err error
	for _, r := range runs {
		before, _ := w.lineage(r)
		if r.ID != awaited.ID && slices.ContainsFunc(before, func(other *run.Run) bool { return other.ID == awaited.ID }) && stateOf(r) == run.Queued {
			err = errors.Join(err, withdraw(r), r.Cancel())
		}
	}
	return err
}

// stateOf gives a run whose log cannot be read the state of what could be. Training it reports the rest.
func stateOf(r *run.Run) run.State {
	h, _, _ := r.Follow().Poll()
	return h.State
}

// checkInputs reads the files that a run will need, so that a fault in one is found before any training.
func (w *Workspace) checkInputs(ctx context.Context, r *run.Run) error {
	if err := w.catalog.CheckUnchanged(r); err != nil {
		return err
	}
	if r.Kind != run.DDRO {
		_, err := w.pseudoFile(ctx, r.Settings, nil)
		return err
	}
	_, err := w.triples(ctx, r.Settings)
	if err == nil && teacherFile(r.Settings) != "" {
		_, _, err = w.teacher(ctx, r.Settings, nil)
	}
	return err
}
