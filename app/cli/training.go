package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ddro/engine"
	"ddro/engine/run"
)

// training turns the trainer's events into progress.
type training struct {
	*progressLine
	workspace *engine.Workspace
	runs      []*run.Run // those started so far; the last is in hand

	label          string
	started, paced time.Time // paced is when the first step began
	from, total    int
	dev            string
}

func (t *training) observe(r *run.Run, e run.Event) {
	if len(t.runs) == 0 || t.runs[len(t.runs)-1].ID != r.ID {
		others := slices.DeleteFunc(t.runs, func(other *run.Run) bool { return other.ID == r.ID })
		*t = training{progressLine: t.progressLine, workspace: t.workspace, runs: append(others, r), label: t.workspace.Label(r), started: time.Now()}
	}
	switch e.Kind {
	case run.Started:
		if e.Step > 0 {
			t.say("%s: resuming from step %d on %s", t.label, e.Step, e.Text)
		} else {
			t.say("%s: starting on %s", t.label, e.Text)
		}
	case run.Preparing:
		t.status(func() string { return t.label + ": " + count(e.Stage, e.Done, e.Total) })
	case run.Planned:
		t.from, t.total, t.paced = e.Step, e.Total, time.Now()
	case run.Checked:
		t.dev = fmt.Sprintf("  dev MRR@10 %.3f", e.Values[run.DevMRR])
	case run.Stepped:
		t.status(func() string { return t.stepLine(e) })
	case run.Noted:
		t.say("%s, step %d: %s", t.label, e.Step, e.Text)
	case run.Finished:
		t.say("%s: done in %s", t.label, duration(time.Since(t.started)))
	case run.Stopped:
		t.say("%s: stopped at step %d", t.label, e.Step)
	}
}

func (t *training) stepLine(e run.Event) string {
	const cells = 12
	bar := ""
	if t.terminal != nil {
		full := min(cells, cells*e.Step/max(t.total, 1))
		bar = strings.Repeat("█", full) + strings.Repeat("░", cells-full) + " "
	}
	left := time.Since(t.paced) / time.Duration(max(e.Step-t.from, 1)) * time.Duration(t.total-e.Step)
	return fmt.Sprintf("%s: %s%d/%d  %s left  loss %.3f%s  %s", t.label, bar, e.Step, t.total, duration(left), e.Values[run.Loss], t.dev, e.Stage)
}

// outcome puts a stop that was asked for in plain words.
func outcome(err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, engine.ErrStopped) {
		return errors.New("training was stopped, and its state is saved; the same command resumes it")
	}
	return err
}

func duration(d time.Duration) string {
	switch seconds := int(d.Round(time.Second).Seconds()); {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case seconds < 120:
		return fmt.Sprintf("%d s", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%d min %02d s", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%d h %02d min", seconds/3600, seconds/60%60)
	}
}
