package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"ddro/engine/config"
	"ddro/engine/run"
)

// Trainer takes a task from its first step, or from a checkpoint, to its last.
type Trainer struct {
	Optimiser
	Task     Task
	Settings config.Train
	// Continues says that step 0 is a trained model, and so a candidate for the best checkpoint.
	Continues bool
	Patience  int // dev checks without a lower dev loss before stopping; 0 for never
	Watch     Watch

	// Spread, unless it is nil, takes the place of Optimiser.Step, on several processes.
	Spread func(step int, batch Batch) (map[string]float64, error)
	// Check scores the model on dev. With no dev queries it gives no values, and the last step is the best.
	Check func(ctx context.Context) (map[string]float64, error)
	Log   func(run.Event) error
	// Save has `write` fill a new checkpoint's folder.
	Save func(step int, best bool, write func(dir string) error) error

	state state
	saved int // the step of the latest checkpoint
}

// Step is the number of steps taken so far.
func (t *Trainer) Step() int { return t.state.Step }

// Run trains until the task ends or the context does. In that case it saves a state to resume from,
// and returns the context's error.
func (t *Trainer) Run(ctx context.Context) error {
	steps := Steps(t.Task)
	if err := t.Log(run.Event{Kind: run.Planned, Step: t.state.Step, Total: steps, Plan: t.Task.Plan()}); err != nil {
		return err
	}
	t.saved = t.state.Step
	ahead, stop := context.WithCancel(context.Background())
	batches := t.prepare(ahead, t.state.Step, steps)
	defer func() {
		stop()
		for range batches { // the task may not be read once Run has returned
		}
	}()

	for savedAt := time.Now(); ; {
		best, err := t.check(ctx, steps)
		if err != nil && ctx.Err() == nil {
			return err
		}
		ended := err == nil && (t.state.Step >= steps || t.Patience > 0 && t.state.Stale >= t.Patience)
		due := ended || ctx.Err() != nil || time.Since(savedAt) >= time.Duration(t.Settings.CheckpointSeconds)*time.Second
		if best || due && t.saved < t.state.Step {
			if err := t.checkpoint(best, ended); err != nil {
				return err
			}
			savedAt = time.Now()
		}
		if ended && t.state.Step < steps {
			return t.note("Stopped early: the dev loss is no longer falling.")
		}
		if ended {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// A batch that the context cut short leaves a sound state, which the next turn saves.
		if err := t.step(batches); err != nil && !errors.Is(err, ctx.Err()) {
			return err
		}
	}
}

// prepare makes batches while the tensor thread is busy with earlier ones.
func (t *Trainer) prepare(ctx context.Context, from, steps int) <-chan Batch {
	batches := make(chan Batch, 4)
	go func() {
		defer close(batches)
		for step := from; step < steps; step++ {
			select {
			case batches <- t.Task.Batch(step):
			case <-ctx.Done():
				return
			}
		}
	}()
	return batches
}

func (t *Trainer) step(batches <-chan Batch) error {
	start, batch := time.Now(), <-batches
	if batch.Err != nil {
		return batch.Err
	}
	take, microBatch := t.Spread, t.MicroBatch
	if take == nil {
		take = t.Optimiser.Step
	}
	values, err := take(t.state.Step+1, batch)
	if err != nil {
		return err
	}
	t.state.Step++
	values[run.Speed] = float64(batch.Examples) / time.Since(start).Seconds()
	measureMemory(t.Policy.Model.Device, values)
	if err := t.Log(run.Event{Kind: run.Stepped, Step: t.state.Step, Stage: batch.Stage, Values: values}); err != nil {
		return err
	}
	if sum := values[run.Loss] + values[run.GradientNorm]; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return fmt.Errorf("the loss or its gradient is not a number at step %d; the last checkpoint is untouched: lower the learning rate, or set precision = \"fp32\"", t.state.Step)
	}
	return errors.Join(t.note(splitFurther(microBatch, t.MicroBatch)), t.note(t.Watch.stepped(&t.state.Watch, values)))
}

// check scores the model on dev if that is due and not yet done, and reports whether it is the best so far.
func (t *Trainer) check(ctx context.Context, steps int) (best bool, err error) {
	s, checks := &t.state, t.Settings.DevChecks
	due := t.Continues
	if s.Step > 0 {
		due = s.Step*checks/steps > (s.Step-1)*checks/steps
	}
	if !due || s.Checked > s.Step {
		return false, nil
	}
	values, err := t.Check(ctx)
	if err != nil {
		return false, err
	}
	first := s.Checked == 0
	s.Checked = s.Step + 1
	if len(values) == 0 {
		return true, nil
	}
	// A tie goes to the lower dev loss, or else to the later step.
	mrr := values[run.DevMRR]
	loss, hasLoss := values[run.DevLoss]
	best = first || mrr > s.Best || mrr == s.Best && loss <= s.BestLoss
	if best {
		s.Best, s.BestLoss = mrr, loss
	}
	if first || loss < s.Lowest {
		s.Lowest, s.Stale = loss, 0
	} else if hasLoss {
		s.Stale++
	}
	return best, errors.Join(
		t.Log(run.Event{Kind: run.Checked, Step: s.Step, Values: values, Best: best}),
		t.note(t.Watch.checked(&s.Watch, s.Step, steps, mrr)),
	)
}

func (t *Trainer) note(text string) error {
	if text == "" {
		return nil
	}
	return t.Log(run.Event{Kind: run.Noted, Step: t.state.Step, Text: text})
}
