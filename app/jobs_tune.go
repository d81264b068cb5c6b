package app

import (
	"context"
	"time"

	"ddro/engine"
	"ddro/engine/run"
	"ddro/eval"
	"ddro/views/tune"
)

var tuneJobs = []job{on(queueTrials), on(estimateTrials), on(matchTrials), on(adoptTrial), on(scoreTrials)}

func queueTrials(_ context.Context, t task, in tune.Queue) (ids []string, err error) {
	runs := make([]*run.Run, len(in.Trials))
	for i, trial := range in.Trials {
		runs[i], err = t.Trial(trial...)
		if err != nil {
			return nil, err
		}
		ids = append(ids, runs[i].ID)
	}
	return ids, t.train(runs...)
}

func estimateTrials(ctx context.Context, t task, in tune.Estimate) (total time.Duration, err error) {
	for _, trial := range in.Trials {
		takes, err := t.Estimate(trial...)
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

func matchTrials(_ context.Context, t task, in tune.Match) (none any, err error) {
	runs, err := t.find(in.IDs)
	for i := 0; i < len(runs) && err == nil; i++ {
		runs[i], err = t.Control(runs[i])
	}
	if err != nil {
		return nil, err
	}
	return nil, t.train(runs...)
}

func adoptTrial(_ context.Context, t task, in tune.Adopt) (none any, err error) {
	defer t.changed()
	return nil, t.Configure(in.Assignments...)
}

func scoreTrials(ctx context.Context, t task, in tune.Score) (eval.Report, error) {
	return t.Evaluate(ctx, engine.EvalOptions{Systems: in.IDs, Split: "dev"})
}
