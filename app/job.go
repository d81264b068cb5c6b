package app

import (
	"context"
	"fmt"
	"reflect"
	"sync/atomic"
	"time"

	"ddro/engine"
	"ddro/views"
)

// task is what a job works with: the workspace, and a way to send its pane views.Progress.
type task struct {
	*bench
	progress func(engine.Progress)
}

// job carries out one type of intent, off the update loop.
type job struct {
	intent reflect.Type
	do     func(context.Context, task, views.Intent) (any, error)
}

// on makes the job for intents of type I. Its result reaches the pane as views.Done.
func on[I, V any](do func(context.Context, task, I) (V, error)) job {
	return job{reflect.TypeFor[I](), func(ctx context.Context, t task, in views.Intent) (any, error) {
		return do(ctx, t, in.(I))
	}}
}

// lane is where a newer job or timer takes the place of an older one.
type lane struct {
	pane  int
	kind  reflect.Type
	name  string
	timer bool
}

func laneOf(pane int, intent views.Intent) lane {
	switch intent := intent.(type) {
	case views.After:
		return lane{pane: pane, kind: reflect.TypeOf(intent.Msg), timer: true}
	case interface{ Lane() string }:
		return lane{pane: pane, kind: reflect.TypeOf(intent), name: intent.Lane()}
	}
	return lane{pane: pane, kind: reflect.TypeOf(intent)}
}

type running struct{ cancel func() }

func (m *model) cancel(l lane) {
	if r := m.running[l]; r != nil {
		r.cancel()
		delete(m.running, l)
	}
}

// occupy gives a lane to new work. Its goroutine reports through the function returned, which
// falls silent once the work has been cancelled or has made its last report.
func (m *model) occupy(l lane) (context.Context, func(last bool, f func())) {
	m.cancel(l)
	ctx, cancel := context.WithCancel(m.ctx)
	r := &running{cancel}
	m.running[l] = r
	return ctx, func(last bool, f func()) {
		m.post(func() {
			if m.running[l] != r {
				return
			}
			if last {
				m.cancel(l)
			}
			f()
		})
	}
}

func (m *model) after(l lane, delay time.Duration, f func()) {
	ctx, report := m.occupy(l)
	timer := time.AfterFunc(delay, func() { report(true, f) })
	context.AfterFunc(ctx, func() { timer.Stop() })
}

func (m *model) begin(pane int, intent views.Intent) {
	ctx, report := m.occupy(laneOf(pane, intent))
	j, t := m.jobs[reflect.TypeOf(intent)], task{m.bench, throttle(func(p engine.Progress) {
		report(false, func() { m.tell(pane, views.Progress{Intent: intent, Task: p.Task, Done: p.Done, Total: p.Total}) })
	})}
	go func() {
		done := views.Done{Intent: intent}
		defer func() {
			if fault := recover(); fault != nil {
				done.Err = fmt.Errorf("a fault in ddro itself, on %T: %v", intent, fault)
			}
			report(true, func() { m.tell(pane, done) })
		}()
		done.Value, done.Err = j.do(ctx, t, intent)
	}()
}

// act does a short piece of the app's own work off the loop. Then it shows the error, or calls
// then, which may be nil.
func (m *model) act(do func() error, then func()) {
	go func() {
		err := do()
		m.post(func() {
			if err != nil {
				m.say(views.Say{Text: err.Error(), Failed: true})
			} else if then != nil {
				then()
			}
		})
	}()
}

// throttle passes on the start of each task, and otherwise ten reports a second.
func throttle(report func(engine.Progress)) func(engine.Progress) {
	var last atomic.Int64
	return func(p engine.Progress) {
		if now := time.Now().UnixMilli(); p.Done == 0 || now-last.Load() >= 100 {
			last.Store(now)
			report(p)
		}
	}
}
