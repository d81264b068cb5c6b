package stage

import (
	"time"

	"ddro/engine/progress"
	"ddro/engine/run"
)

// Progress goes to the log, and a request to stop is looked for, this often.
const newsInterval = 100 * time.Millisecond

// A journal writes an attempt's events to the run's log, and passes them to an observer.
type journal struct {
	turn    *run.Attempt // nil in a process that only assists
	run     *run.Run
	observe Observer
	step    int // the last that was taken

	task     string // the work in hand before the first step, and when it was last logged
	reported time.Time
}

func (j *journal) add(event run.Event) error {
	if j.turn == nil {
		return nil
	}
	if event.Kind == run.Stepped {
		j.step = event.Step
	}
	if j.observe != nil {
		event.Time = time.Now()
		j.observe(j.run, event)
	}
	return j.turn.Log(event)
}

// note logs a remark, unless it is empty.
func (j *journal) note(text string) error {
	if text == "" {
		return nil
	}
	return j.add(run.Event{Kind: run.Noted, Step: j.step, Text: text})
}

// report is a progress.Reporter.
func (j *journal) report(u progress.Update) {
	if u.Task != j.task || time.Since(j.reported) >= newsInterval {
		j.task, j.reported = u.Task, time.Now()
		// A log that cannot be written fails the run at its next step.
		_ = j.add(run.Event{Kind: run.Preparing, Step: j.step, Stage: u.Task, Done: u.Done, Total: u.Total})
	}
}
