package jobs

import (
	"context"
	"time"

	"ddro/engine"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/eval"
	"ddro/views/tune"
)

// Planner is the part of a workspace that the Tune pane needs.
type Planner interface {
	Run(name string) (*run.Run, error)
	Trial(assignments ...string) (*run.Run, error)
	Control(tuned *run.Run, assignments ...string) (*run.Run, error)
	Estimate(assignments ...string) (time.Duration, error)
	Configure(assignments ...string) error
	Evaluate(context.Context, engine.EvalOptions) (eval.Report, error)
}

type tuneJobs struct {
	Planner
	train   func(...*run.Run) error
	changed func()
}

// Tune returns the Tune pane's jobs. They call train to queue runs, and changed after editing the settings.
func Tune(workspace Planner, train func(...*run.Run) error, changed func()) []Job {
	j := tuneJobs{workspace, train, changed}
	return []Job{For(j.queueTrials), For(j.estimateTrials), For(j.trainControls), For(j.adoptTrial), For(j.scoreTrials)}
}

func (j tuneJobs) queueTrials(_ context.Context, in tune.Queue, _ progress.Reporter) (ids []string, err error) {
	runs := make([]*run.Run, len(in.Trials))
	for i, trial := range in.Trials {
		runs[i], err = j.Trial(trial...)
		if err != nil {
			return nil, err
		}
		ids = append(ids, runs[i].ID)
	}
	return ids, j.train(runs...)
}

func (j tuneJobs) estimateTrials(ctx context.Context, in tune.Estimate, _ progress.Reporter) (total time.Duration, err error) {
	for _, trial := range in.Trials {
		takes, err := j.Estimate(trial...)
		if err != nil {
			return 0, err
		}
		total += takes
		if ctx.Err() != nil {
			break
		}
	}
	return total, ctx.Err()
}

func (j tuneJobs) trainControls(_ context.Context, in tune.TrainControls, _ progress.Reporter) (none any, err error) {
	runs := make([]*run.Run, len(in.IDs))
	for i, id := range in.IDs {
		trial, err := j.Run(id)
		if err != nil {
			return nil, err
		}
		runs[i], err = j.Control(trial)
		if err != nil {
			return nil, err
		}
	}
	return nil, j.train(runs...)
}

func (j tuneJobs) adoptTrial(_ context.Context, in tune.Adopt, _ progress.Reporter) (none any, err error) {
	defer j.changed()
	return nil, j.Configure(in.Assignments...)
}

func (j tuneJobs) scoreTrials(ctx context.Context, in tune.Score, _ progress.Reporter) (eval.Report, error) {
	return j.Evaluate(ctx, engine.EvalOptions{Systems: in.IDs, Split: "dev"})
}
