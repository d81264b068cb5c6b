package run

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// stopInterval is how often the stop file is looked for.
const stopInterval = 50 * time.Millisecond

// Attempt is one trainer's turn at a run, from Begin to Close. Goroutines may share it.
type Attempt struct {
	run     *Run
	number  int
	logInfo os.FileInfo

	stop    atomic.Bool
	gone    atomic.Bool // the folder was deleted
	closing chan struct{}
	watcher sync.WaitGroup

	mutex sync.Mutex
	log   *writer // nil once closed
}

// Begin takes the run for training. It fails with ErrBusy while another process has it.
func (r *Run) Begin() (*Attempt, error) {
	log, err := r.openWriter()
	if err != nil {
		return nil, err
	}
	a := &Attempt{run: r, number: log.attempts + 1, log: log, closing: make(chan struct{})}
	// To train past a pointer that cannot be read would start afresh, and prune what it named.
	_, err = r.pointedAt()
	if err == nil {
		a.logInfo, err = log.file.Stat()
	}
	if err == nil {
		err = errors.Join(removeIfPresent(r.path(stopFile)), r.beat(a.number))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting run %s: %w", r.ID, err), log.close())
	}
	a.watcher.Go(a.watch)
	return a, nil
}

// watch beats, and looks for the stop file and at the folder, so that a step never waits for the disk.
func (a *Attempt) watch() {
	beats, looks := time.NewTicker(beatInterval), time.NewTicker(stopInterval)
	defer beats.Stop()
	defer looks.Stop()
	for {
		select {
		case <-a.closing:
			return
		case <-beats.C:
			// Whatever keeps a beat from the disk also fails the next Log, which reports it.
			if !a.deleted() {
				_ = a.run.beat(a.number)
			}
		case <-looks.C:
			a.gone.Store(a.deleted())
			if exists(a.run.path(stopFile)) {
				a.stop.Store(true)
			}
		}
	}
}

// Log appends an event, filling in its Attempt and Time.
func (a *Attempt) Log(e Event) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.log == nil {
		return fmt.Errorf("logging to run %s: %w", a.run.ID, os.ErrClosed)
	}
	if a.gone.Load() {
		return ErrDeleted
	}
	return a.log.append(e, a.number)
}

// StopRequested reports whether RequestStop has been called, by any process. It reads no file, and
// learns of a request a moment after it is made.
func (a *Attempt) StopRequested() bool { return a.stop.Load() }

// Close prunes old checkpoints and releases the run. Log Finished, Stopped or Failed first, or the
// run counts as Died. A second Close does nothing.
func (a *Attempt) Close() error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	log := a.log
	if log == nil {
		return nil
	}
	a.log = nil
	close(a.closing)
	a.watcher.Wait()
	if a.deleted() {
		return log.close() // what stands there now is another run's
	}
	// The closing event must reach other hosts before the heartbeat goes.
	return errors.Join(log.file.Sync(), a.run.prune(),
		removeIfPresent(a.run.path(stopFile)), removeIfPresent(a.run.path(heartbeatFile)), log.close())
}
