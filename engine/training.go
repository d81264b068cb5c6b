package engine

import (
	"context"

	"ddro/engine/internal/stage"
	"ddro/engine/run"
	"ddro/engine/slurm"
	"ddro/engine/team"
)

// Training trains a workspace's runs, in this process or under Slurm. Wherever it takes one, observe
// may be nil, and is told each event as it is logged.
type Training struct {
	calls *calls
	queue *stage.Queue
}

// Training gives the workspace's.
func (w *Workspace) Training() Training { return Training{w.calls, w.queue} }

// Train trains runs in this process, each after those that it needs. It skips what is done, and resumes
// what was begun. When the context ends it saves, and returns the context's error.
func (t Training) Train(ctx context.Context, runs []*run.Run, observe func(*run.Run, run.Event)) error {
	return t.calls.run(ctx, func(ctx context.Context) error { return t.queue.Train(ctx, runs, observe) })
}

// TrainQueue trains the queued runs, oldest first, until none is left. It returns at once if another
// process is doing so.
func (t Training) TrainQueue(ctx context.Context, observe func(*run.Run, run.Event)) error {
	return t.calls.run(ctx, func(ctx context.Context) error { return t.queue.Drain(ctx, observe) })
}

// Join makes this process one of a team, before it has done any other work. The first then trains under
// the team's Context, and each of the others calls Assist.
func (t Training) Join(ctx context.Context, place team.Place) (*team.Team, error) {
	return t.queue.Trainer.Join(ctx, place)
}

// Assist does the work that a team's first process hands out, until it is dismissed or the team is lost.
func (t Training) Assist(group *team.Team) error {
	return t.calls.run(context.Background(), func(context.Context) error { return t.queue.Trainer.Assist(group) })
}

// Queue puts runs that have stopped, failed or died back in the queue, with any such run that they need.
func (t Training) Queue(runs ...*run.Run) error { return t.queue.Add(runs...) }

// Stop has runs save and stop, or leave the queue, along with all that wait for them.
func (t Training) Stop(runs ...*run.Run) error { return t.queue.Stop(runs...) }

// Submit hands the runs, and the unfinished runs that they need, to Slurm, and returns them all in the
// order of training. A job runs command followed by run IDs, which must give those to slurm.Enter and
// the task to TrainJob.
func (t Training) Submit(ctx context.Context, runs []*run.Run, command []string) ([]*run.Run, error) {
	return whileOpen(ctx, t.calls, func(ctx context.Context) ([]*run.Run, error) { return t.queue.Submit(ctx, runs, command) })
}

// TrainJob trains a Slurm job's run. The context must end on SIGTERM. It gives slurm.ErrRequeued if
// the job was pre-empted or ran out of time.
func (t Training) TrainJob(ctx context.Context, task *slurm.Task, observe func(*run.Run, run.Event)) error {
	return t.calls.run(ctx, func(ctx context.Context) error { return t.queue.TrainJob(ctx, task, observe) })
}

// CheckJobs asks Slurm after the runs' jobs, if they have any, so that their histories show where each
// stands, and which have failed or vanished.
func (t Training) CheckJobs(ctx context.Context) error { return t.queue.CheckJobs(ctx) }
