// Package jobs carries out the panes' intents on a workspace. Each pane's jobs are in a file of its name,
// under an interface that lists what they need of the workspace.
package jobs

import (
	"context"
	"fmt"
	"reflect"
	"sync/atomic"
	"time"

	"ddro/engine/progress"
	"ddro/views"
)

// Job carries out one type of intent, off the update loop.
type Job struct {
	intent reflect.Type
	do     func(context.Context, views.Intent, progress.Reporter) (any, error)
}

// For makes the job for intents of type I.
func For[I, V any](do func(context.Context, I, progress.Reporter) (V, error)) Job {
	return Job{reflect.TypeFor[I](), func(ctx context.Context, in views.Intent, report progress.Reporter) (any, error) {
		return do(ctx, in.(I), report)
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
func (t Table) Do(ctx context.Context, intent views.Intent, report progress.Reporter) (done views.Done) {
	done.Intent = intent
	defer func() {
		if fault := recover(); fault != nil {
			done.Err = fmt.Errorf("a fault in ddro itself, on %T: %v", intent, fault)
		}
	}()
	done.Value, done.Err = t[reflect.TypeOf(intent)].do(ctx, intent, Throttle(report))
	return done
}

// Throttle passes on the start of each task, and otherwise ten reports a second.
func Throttle(report progress.Reporter) progress.Reporter {
	var last atomic.Int64
	return func(p progress.Update) {
		if now := time.Now().UnixMilli(); p.Done == 0 || now-last.Load() >= 100 {
			last.Store(now)
			report(p)
		}
	}
}
