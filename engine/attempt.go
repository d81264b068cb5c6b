package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ddro/engine/config"
	"ddro/engine/internal/prepared"
	"ddro/engine/run"
)

// Progress goes to the log, and a request to stop is looked for, this often.
const newsInterval = 100 * time.Millisecond

// An attempt is this process's turn at training a run.
type attempt struct {
	*Workspace
	*run.Attempt
	run      *run.Run
	settings config.Config
	docids   *prepared.Docids
	observe  func(*run.Run, run.Event)
	step     int

	task     string // the work in hand before the first step, and when it was last logged
	reported time.Time
}

// train takes one run as far as it will go, and logs how that ended.
func (w *Workspace) train(ctx context.Context, r *run.Run, observe func(*run.Run, run.Event)) (err error) {
	turn, err := r.Begin()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, turn.Close()) }()
	a := &attempt{Workspace: w, Attempt: turn, run: r, settings: r.Settings, observe: observe}
	if latest, ok := r.Latest(); ok {
		a.step = latest.Step
	}
	if err := a.log(run.Event{Kind: run.Started, Step: a.step, Text: w.Hardware()}); err != nil {
		return err
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		for ; ctx.Err() == nil; time.Sleep(newsInterval) {
			if turn.StopRequested() {
				stop(fmt.Errorf("%s: %w", r.ID, ErrStopped))
			}
		}
	}()

	end := run.Event{Kind: run.Finished}
	err = a.work(ctx)
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		end.Kind, err = run.Stopped, ctx.Err()
		if cause := context.Cause(ctx); errors.Is(cause, ErrStopped) {
			err = cause
		}
	} else if err != nil {
		end.Kind, end.Text, err = run.Failed, err.Error(), fmt.Errorf("%s: %w", r.ID, err)
	}
	end.Step = a.step
	if logged := a.log(end); err == nil {
		return logged
	}
	return err
}

func (a *attempt) log(event run.Event) error {
	if event.Kind == run.Stepped {
		a.step = event.Step
	}
	if a.observe != nil {
		event.Time = time.Now()
		a.observe(a.run, event)
	}
	return a.Log(event)
}

func (a *attempt) note(text string) error {
	if text == "" {
		return nil
	}
	return a.log(run.Event{Kind: run.Noted, Step: a.step, Text: text})
}

func (a *attempt) report(p Progress) {
	if p.Task != a.task || time.Since(a.reported) >= newsInterval {
		a.task, a.reported = p.Task, time.Now()
		// A log that cannot be written fails the run at its next step.
		_ = a.log(run.Event{Kind: run.Preparing, Step: a.step, Stage: p.Task, Done: p.Done, Total: p.Total})
	}
}

func (a *attempt) progress(task string, total int) func(done int) {
	return reporter(a.report).Task(task, total)
}
