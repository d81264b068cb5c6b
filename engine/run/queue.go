package run

import (
	"errors"
	"fmt"
	"os"
)

// RequestStop asks the run's trainer, on whatever host, to save and stop.
func (r *Run) RequestStop() error {
	if err := os.WriteFile(r.path(stopFile), nil, 0o666); err != nil {
		return fmt.Errorf("stopping run %s: %w", r.ID, err)
	}
	return nil
}

// Cancel marks a queued run as stopped, so that a queue skips it. If a trainer has taken the run
// meanwhile, it is asked to stop. A run that has ended is left as it is.
func (r *Run) Cancel() error {
	err := r.mark(Event{Kind: cancelled}, func(logged State) bool { return logged == Queued })
	if errors.Is(err, ErrBusy) {
		return r.RequestStop()
	}
	return err
}

// Requeue makes a stopped, failed or dead run queued again. Any other is left as it is.
func (r *Run) Requeue() error {
	err := r.mark(Event{Kind: requeued}, func(logged State) bool { return logged != Done })
	if errors.Is(err, ErrBusy) {
		return nil
	}
	return err
}

// mark logs a change of state that is made between attempts.
func (r *Run) mark(e Event, applies func(logged State) bool) error {
	if !r.Kind.TrainedHere() {
		return nil
	}
	log, err := r.openWriter()
	if err != nil {
		return err
	}
	if applies(log.logged) {
		err = errors.Join(log.append(e, log.attempts), removeIfPresent(r.path(heartbeatFile)))
	}
	return errors.Join(err, log.close())
}
