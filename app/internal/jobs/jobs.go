// Package jobs carries out the panes' intents on a workspace. Each pane's jobs are in a file of its name,
// under an interface that lists what they need of the workspace.
package jobs

import (
	"context"
	"fmt"
	"reflect"
	"sync/atomic"
	"time"

	"ddro/engine"
	"ddro/views"
)

// Progress takes news of a job under way.
type Progress = func(engine.Progress)

// Job carries out one type of intent, off the update loop.
type Job struct {
	intent reflect.Type
	do     func(context.Context, views.Intent, Progress) (any, error)
}

// For makes the job for intents of type I.
func For[I, V any](do func(context.Context, I, Progress) (V, error)) Job {
	return Job{reflect.TypeFor[I](), func(ctx context.Context, in views.Intent, progress Progress) (any, error) {
		return do(ctx, in.(I), progress)
	}}
}

// Table holds a job for each type of intent.
type Table map[reflect.Type]Job

// Add puts jobs in the table.
func (t Table) Add(jobs ...Job) {
	for _, job := range jobs {
		t[job.intent] = job
	}
}

// Do carries out an intent. A panic in the job becomes its error, so that it cannot end the workbench.
func (t Table) Do(ctx context.Context, intent views.Intent, progress Progress) (done views.Done) {
	done.Intent = intent
	defer func() {
		if fault := recover(); fault != nil {
			done.Err = fmt.Errorf("a fault in ddro itself, on %T: %v", intent, fault)
		}
	}()
	done.Value, done.Err = t[reflect.TypeOf(intent)].do(ctx, intent, Throttle(progress))
	return done
}

// Throttle passes on the start of each task, and otherwise ten reports a second.
func Throttle(report Progress) Progress {
	var last atomic.Int64
	return func(p engine.Progress) {
		if now := time.Now().UnixMilli(); p.Done == 0 || now-last.Load() >= 100 {
			last.Store(now)
			report(p)
		}
	}
}
