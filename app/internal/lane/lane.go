// Package lane runs work off the update loop, so that newer work of a kind cancels the older.
package lane

import (
	"context"
	"reflect"
	"time"

	"ddro/views"
)

// Lane holds one job or timer at a time.
type Lane struct {
	pane  int
	kind  reflect.Type
	name  string
	timer bool
}

// Of gives the lane of a pane's intent: one for each type of intent, or for each result of its Lane method.
// A views.After has the lane of its message's type.
func Of(pane int, intent views.Intent) Lane {
	switch intent := intent.(type) {
	case views.After:
		return Lane{pane: pane, kind: reflect.TypeOf(intent.Msg), timer: true}
	case interface{ Lane() string }:
		return Lane{pane: pane, kind: reflect.TypeOf(intent), name: intent.Lane()}
	}
	return Lane{pane: pane, kind: reflect.TypeOf(intent)}
}

// Set is the lanes that are in use. Only the update loop may call its methods.
type Set struct {
	ctx     context.Context
	post    func(func())
	running map[Lane]*Work
}

// NewSet makes an empty set. Post must have a function called on the update loop.
func NewSet(ctx context.Context, post func(func())) *Set {
	return &Set{ctx: ctx, post: post, running: map[Lane]*Work{}}
}

// Begin cancels the work in a lane, and gives the lane to new work, whose context it returns.
func (s *Set) Begin(l Lane) (context.Context, *Work) {
	s.Cancel(l)
	ctx, cancel := context.WithCancel(s.ctx)
	s.running[l] = &Work{set: s, lane: l, cancel: cancel}
	return ctx, s.running[l]
}

// Cancel ends the work in a lane, if there is any.
func (s *Set) Cancel(l Lane) {
	if work := s.running[l]; work != nil {
		work.cancel()
		delete(s.running, l)
	}
}

// CancelAll ends the work in every lane.
func (s *Set) CancelAll() {
	for l := range s.running {
		s.Cancel(l)
	}
}

// After calls f on the update loop after a delay, unless the lane is cancelled or taken first.
func (s *Set) After(l Lane, delay time.Duration, f func()) {
	ctx, work := s.Begin(l)
	timer := time.AfterFunc(delay, func() { work.Finish(f) })
	context.AfterFunc(ctx, func() { timer.Stop() })
}

// Busy reports whether any job is under way. Timers do not count.
func (s *Set) Busy() bool {
	for l := range s.running {
		if !l.timer {
			return true
		}
	}
	return false
}

// Work is a job's way back to the update loop. Its methods may be called from any goroutine.
type Work struct {
	set    *Set
	lane   Lane
	cancel func()
}

// Report calls f on the update loop, unless the work has been cancelled or has finished by then.
func (w *Work) Report(f func()) {
	w.set.post(func() {
		if w.set.running[w.lane] == w {
			f()
		}
	})
}

// Finish is Report for the last time: it also frees the lane.
func (w *Work) Finish(f func()) {
	w.Report(func() {
		w.set.Cancel(w.lane)
		f()
	})
}
