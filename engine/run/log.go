package run

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// maxTextBytes keeps an event's line within maxRecordBytes, however its text is escaped.
const maxTextBytes = 64 << 10

// writer is the one process that may append to a run's log.
type writer struct {
	lock *flock.Flock
	file *os.File
	size int64 // up to the end of the last whole line

	// As the log stood when it was opened:
	attempts int
	logged   State
}

// openWriter locks the run, and cuts off the half line that a kill may have left.
func (r *Run) openWriter() (_ *writer, err error) {
	lock, err := r.lock()
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = lock.Close()
		}
	}()
	past := r.Follow()
	if _, err := past.read(); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(r.path(eventsFile), os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return nil, err
	}
	if err := file.Truncate(past.log.offset); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &writer{lock: lock, file: file, size: past.log.offset, attempts: past.replay.attempt, logged: past.replay.State}, nil
}

func (w *writer) append(e Event, attempt int) error {
	e.Attempt, e.Time = attempt, time.Now().UTC()
	if len(e.Text) > maxTextBytes {
		e.Text = e.Text[:maxTextBytes] + "…"
	}
	line, err := e.MarshalJSON()
	if err != nil {
		return err
	}
	if _, err := w.file.WriteAt(append(line, '\n'), w.size); err != nil {
		// A full disk may have taken part of the line.
		_ = w.file.Truncate(w.size)
		return fmt.Errorf("logging step %d: %w", e.Step, err)
	}
	w.size += int64(len(line)) + 1
	return nil
}

func (w *writer) close() error {
	return errors.Join(w.file.Sync(), w.file.Close(), w.lock.Close())
}
