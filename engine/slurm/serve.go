package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"ddro/engine/run"
)

// idleRestarts is how many attempts in a row may save nothing before their job is given up.
const idleRestarts = 3

// Task is a job, or one task of a job array, as its own process sees it.
type Task struct {
	Run string // the ID of the run that it trains

	id       string // as the run's record has it
	restarts int
	warning  chan os.Signal
}

// Enter reads which of the job's runs this process trains. It starts listening for Slurm's warning
// that time is nearly up, which comes only once.
func Enter(runs []string) (*Task, error) {
	t := &Task{id: os.Getenv("SLURM_JOB_ID"), warning: make(chan os.Signal, 1)}
	if t.id == "" {
		return nil, errors.New("this is not a Slurm job: use train --slurm or tune --slurm")
	}
	index := 0
	if len(runs) > 1 {
		var err error
		task := os.Getenv("SLURM_ARRAY_TASK_ID")
		index, err = strconv.Atoi(task)
		if err != nil || index < 0 || index >= len(runs) {
			return nil, fmt.Errorf("job %s has %d runs, and none is number %q", t.id, len(runs), task)
		}
		t.id = os.Getenv("SLURM_ARRAY_JOB_ID") + "_" + task
	}
	t.Run = runs[index]
	t.restarts, _ = strconv.Atoi(os.Getenv("SLURM_RESTART_COUNT"))
	signal.Notify(t.warning, syscall.SIGUSR1)
	return t, nil
}

// ErrRequeued means that the run is saved, and that Slurm will start its job again.
var ErrRequeued = errors.New("saved, and back in Slurm's queue")

// Serve trains the run. The context must end on SIGTERM, and train must then save and return. If it
// ends with a cause that matches os.ErrDeadlineExceeded, another of the job's nodes has fallen silent.
func (t *Task) Serve(ctx context.Context, r *run.Run, train func(context.Context) error) error {
	before, err := r.History()
	if err != nil {
		return err
	}
	training, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-t.warning:
			stop()
		case <-training.Done():
		}
	}()
	evicted := make(chan error, 1)
	unwatch := context.AfterFunc(ctx, func() { evicted <- t.afterSIGTERM(r, before, errors.Is(context.Cause(ctx), os.ErrDeadlineExceeded)) })

	err = train(training)
	if !unwatch() {
		fate := <-evicted
		if !errors.Is(err, context.Canceled) || fate == nil {
			return err
		}
		if !errors.Is(fate, errStalled) {
			return fate
		}
	}
	if errors.Is(err, context.Canceled) {
		if !t.stalled(r, before) {
			return t.requeue()
		}
		err = fmt.Errorf("job %s was interrupted %d times in a row with nothing saved: raise slurm.time, or lower train.checkpoint_seconds",
			t.id, idleRestarts+1)
		return errors.Join(err, r.Lose(err.Error()), replace(r, t.id, run.Job{}))
	}
	if after, _ := r.History(); err != nil && after.State == run.Queued && after.Elapsed == before.Elapsed {
		// No attempt began, so the run's log does not say what went wrong.
		err = errors.Join(err, r.Lose(err.Error()))
	}
	return errors.Join(err, replace(r, t.id, run.Job{}))
}

// stalled reports whether this attempt and the last few have all left the run where they found it.
// before is the run's history when this one began.
func (t *Task) stalled(r *run.Run, before *run.History) bool {
	if t.restarts < idleRestarts || before.Starts.Count < idleRestarts {
		return false
	}
	latest, _ := r.Latest()
	now, err := r.History()
	if err != nil {
		return true
	}
	// Embedding and generating queries keep their work, and may outlast several attempts.
	prepared := now.Prepared.Stage == before.Prepared.Stage && now.Prepared.Done > before.Prepared.Done
	return latest.Step == before.Starts.Step && !prepared
}

var errStalled = errors.New("the job is not advancing")

// afterSIGTERM requeues a job that was pre-empted, overran or lost a node, but not one that was cancelled.
// SIGKILL follows within seconds, so it does not wait for the save. A stalled job must wait: it gets errStalled.
func (t *Task) afterSIGTERM(r *run.Run, before *run.History, lostNode bool) error {
	out, err := despiteSIGTERM("squeue", "--noheader", "--all", "--states=all", "--jobs="+t.id, "--Format=PreemptTime,Reason")
	if err != nil {
		return err
	}
	if preempted := strings.IndexAny(out, "0123456789") == 0; !preempted && !lostNode && !strings.Contains(out, "TimeLimit") {
		return nil
	}
	if t.stalled(r, before) {
		return errStalled
	}
	return t.requeue()
}

func (t *Task) requeue() error {
	// Where pre-emption means a requeue, Slurm has made the job pending already.
	if _, err := despiteSIGTERM("scontrol", "requeue", t.id); err != nil && !strings.Contains(err.Error(), "pending execution") {
		return err
	}
	return ErrRequeued
}

// despiteSIGTERM runs a command again if that has killed it. Slurm sends it to all a job's processes, more than once.
func despiteSIGTERM(program string, args ...string) (string, error) {
	for retries := 3; ; retries-- {
		out, err := command(context.Background(), "", program, args...)
		var exit *exec.ExitError
		if retries == 0 || !errors.As(err, &exit) || exit.Sys().(syscall.WaitStatus).Signal() != syscall.SIGTERM {
			return out, err
		}
	}
}
