package stage

import (
	"context"
	"errors"
	"fmt"

	"ddro/engine/run"
	"ddro/engine/slurm"
)

// Submit hands the runs, and the unfinished runs that they need, to Slurm, and returns them all in the
// order of training. A job runs command followed by run IDs, which must give those to slurm.Enter and
// the task to TrainJob.
func (q *Queue) Submit(ctx context.Context, runs []*run.Run, command []string) ([]*run.Run, error) {
	runs, err := q.Planner.lineage(runs...)
	if err != nil {
		return nil, err
	}
	err = q.checkFinished(runs)
	for _, r := range runs {
		if err == nil && q.Catalog.State(r) != run.Done {
			err = q.Trainer.checkAhead(ctx, r)
		}
	}
	if err == nil {
		err = slurm.Cluster{Workspace: string(q.Dir), Settings: q.Planner.Today().Slurm, Command: command}.Submit(ctx, runs, q.Planner.needs)
	}
	if err == nil || errors.Is(err, run.ErrBusy) {
		return runs, err
	}
	return nil, q.abandon(runs, err) // or a TUI's trainer would take them up, on the login node
}

// TrainJob trains a Slurm job's run. The context must end on SIGTERM. It gives slurm.ErrRequeued if
// the job was pre-empted or ran out of time.
func (q *Queue) TrainJob(ctx context.Context, task *slurm.Task, observe Observer) error {
	r, err := q.Catalog.Run(task.Run)
	if err != nil {
		return err
	}
	return task.Serve(ctx, r, func(ctx context.Context) error {
		if q.Catalog.State(r) == run.Done {
			return nil
		}
		return q.Trainer.train(ctx, r, observe)
	})
}

// CheckJobs asks Slurm after the runs' jobs, if they have any, so that their histories show where each
// stands, and which have failed or vanished.
func (q *Queue) CheckJobs(ctx context.Context) error {
	runs, err := q.Catalog.Runs()
	return errors.Join(err, slurm.Check(ctx, string(q.Dir), runs))
}

// leaveToSlurm refuses to train here, perhaps on a login node, what a job is going to train.
func (q *Queue) leaveToSlurm(ctx context.Context, runs []*run.Run) error {
	if err := slurm.Check(ctx, string(q.Dir), runs); err != nil {
		return err
	}
	for _, r := range runs {
		if job, _ := r.Job(); job.ID != "" {
			return fmt.Errorf("%s is in Slurm's hands, as %s: wait for it, or cancel it with %q", q.Catalog.Label(r), job, slurm.CancelCommand(job))
		}
	}
	return nil
}

// submitted reports whether the run is Slurm's to train, as it may be if its record is unreadable.
func submitted(r *run.Run) bool {
	job, err := r.Job()
	return job.ID != "" || err != nil
}

func withdraw(r *run.Run) error { return slurm.Cancel(context.Background(), r) }
