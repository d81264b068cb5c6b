package team

import (
	"context"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"ddro/engine/tensor"
)

const (
	beatInterval = 200 * time.Millisecond
	// silentBeats is how many may be missed, as when a node fails: 15 seconds' worth. They are counted and not
	// timed, so that a team that was suspended as a whole goes on.
	silentBeats = 75
)

// What a process says at a beat. All hear the greatest.
const (
	working  = iota
	stopping // it has had a signal, which the first is to obey
	finished // the first has dismissed the others
)

// pulse has all the processes in touch whatever each is busy with, until the team ends.
func (t *Team) pulse(signalled context.Context, group tensor.ProcessGroup) {
	var missed atomic.Int32
	go func() {
		for ; t.ended.Err() == nil; time.Sleep(beatInterval) {
			if missed.Add(1) > silentBeats {
				t.lose(silence{t.Size})
			}
		}
	}()
	for ; t.ended.Err() == nil; time.Sleep(beatInterval) {
		says := working
		if t.First() && t.dismissed.Load() {
			says = finished
		} else if signalled.Err() != nil {
			says = stopping
		}
		heard, err := group.Greatest(says)
		missed.Store(0)
		switch {
		case err != nil:
			t.loseSoon(beatInterval, fmt.Errorf("another of the %d processes has ended", t.Size))
		case heard == finished:
			t.end(nil)
		case heard == stopping:
			t.interrupt(nil)
		}
	}
}

// silence is the loss of a process that has not ended in good order, nor been killed. It matches os.ErrDeadlineExceeded.
type silence struct{ size int }

func (s silence) Error() string {
	return fmt.Sprintf("another of the %d processes has not answered for %s", s.size, silentBeats*beatInterval)
}

func (silence) Is(target error) bool { return target == os.ErrDeadlineExceeded }
