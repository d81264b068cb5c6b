package slurm

import (
	"context"
	"errors"
	"os"
	"slices"
	"syscall"
	"testing"

	"ddro/engine/run"
)

func (s *site) enter(restarts string) (*Task, *run.Run) {
	r := s.held("sft", "40_1")
	for name, value := range map[string]string{"JOB_ID": "41", "ARRAY_JOB_ID": "40", "ARRAY_TASK_ID": "1", "RESTART_COUNT": restarts} {
		s.Setenv("SLURM_"+name, value)
	}
	task, err := Enter([]string{"other", r.ID})
	s.ok(err)
	if task.Run != r.ID {
		s.Fatalf("task 1 took run %s", task.Run)
	}
	return task, r
}

// untilStopped is a trainer that takes some steps, is signalled, and saves.
func (s *site) untilStopped(r *run.Run, steps int, signal func()) func(context.Context) error {
	return func(ctx context.Context) error {
		signal()
		<-ctx.Done()
		s.attempt(r, run.Event{Kind: run.Stopped, Step: steps})
		return ctx.Err()
	}
}

func (s *site) warn() { s.ok(syscall.Kill(os.Getpid(), syscall.SIGUSR1)) }

func TestAWarnedJobSavesAndRequeues(t *testing.T) {
	s := newSite(t)
	task, r := s.enter("9")
	err := task.Serve(t.Context(), r, s.untilStopped(r, 5, s.warn))
	if calls := s.calls("scontrol"); !errors.Is(err, ErrRequeued) || len(calls) != 1 || !slices.Equal(calls[0], []string{"requeue", "40_1"}) {
		t.Errorf("got %v, after scontrol %q", err, calls)
	}
	s.expect(r, run.Queued, "job 40_1 pending", "")
}

func TestAPreemptedJobRequeuesThoughSIGTERMKillsItsCommands(t *testing.T) {
	s := newSite(t)
	task, r := s.enter("0")
	s.answer("squeue.out", "2026-01-02T03:04:05 None\n")
	s.answer("squeue.signal", "")
	s.answer("scontrol.signal", "")
	ctx, terminate := context.WithCancel(t.Context())
	if err := task.Serve(ctx, r, s.untilStopped(r, 5, terminate)); !errors.Is(err, ErrRequeued) || len(s.calls("scontrol")) != 2 {
		t.Errorf("got %v, after scontrol %q", err, s.calls("scontrol"))
	}
}

func TestAJobThatNeverAdvancesIsNotRequeuedForEver(t *testing.T) {
	embedded := func(done int) run.Event {
		return run.Event{Kind: run.Preparing, Stage: "embedding", Done: done, Total: 99}
	}
	save := func(s *site, r *run.Run) {
		a, err := r.Begin()
		s.ok(err)
		s.ok(errors.Join(a.Save(5, false, func(string) error { return nil }), a.Close()))
	}
	for name, c := range map[string]struct {
		restarts string
		idle     int // earlier attempts
		work     func(*site, *run.Run)
		requeued bool
	}{
		"too soon to tell":      {"2", 2, nil, true},
		"newly submitted":       {"0", 9, nil, true},
		"advanced until lately": {"9", 1, nil, true},
		"saved at last":         {"3", 3, save, true},
		"still embedding":       {"3", 3, func(s *site, r *run.Run) { s.attempt(r, embedded(20)) }, true},
		"embedding afresh":      {"3", 3, func(s *site, r *run.Run) { s.attempt(r, embedded(10)) }, false},
		"steps, never saved":    {"3", 3, nil, false},
	} {
		for _, signal := range []string{"USR1", "TERM"} {
			t.Run(name+"/"+signal, func(t *testing.T) {
				s := newSite(t)
				task, r := s.enter(c.restarts)
				for range c.idle {
					s.attempt(r, embedded(10))
				}
				s.answer("squeue.out", "N/A TimeLimit\n")
				ctx, terminate := context.WithCancel(t.Context())
				defer terminate()
				err := task.Serve(ctx, r, func(ctx context.Context) error {
					_ = s.untilStopped(r, 5, map[string]func(){"USR1": s.warn, "TERM": terminate}[signal])(ctx)
					if c.work != nil {
						c.work(s, r)
					}
					return ctx.Err()
				})
				if err == nil || errors.Is(err, ErrRequeued) != c.requeued || (len(s.calls("scontrol")) == 1) != c.requeued {
					t.Errorf("got %v, after scontrol %q", err, s.calls("scontrol"))
				}
				if !c.requeued {
					s.expect(r, run.Broken, "", "raise slurm.time")
				}
			})
		}
	}
}

func TestSIGTERMRequeuesAllButACancelledJob(t *testing.T) {
	for answer, want := range map[string]error{
		"2026-01-02T03:04:05 None\n":      ErrRequeued,
		"N/A                 TimeLimit\n": ErrRequeued,
		"N/A                 None\n":      context.Canceled,
	} {
		s := newSite(t)
		task, r := s.enter("0")
		s.answer("squeue.out", answer)
		s.answer("scontrol.err", "Job is pending execution for job 40_1\n")
		ctx, terminate := context.WithCancel(t.Context())
		err := task.Serve(ctx, r, s.untilStopped(r, 5, terminate))
		if !errors.Is(err, want) || (len(s.calls("scontrol")) == 1) != errors.Is(want, ErrRequeued) {
			t.Errorf("with %q: %v, after scontrol %q", answer, err, s.calls("scontrol"))
		}
	}
}

func TestAJobThatEndsReleasesItsRun(t *testing.T) {
	for _, c := range []struct {
		event   run.EventKind
		err     error
		state   run.State
		failure string
	}{
		{run.Finished, nil, run.Done, ""},
		{run.Stopped, errors.New("stopped"), run.Halted, ""},
		{"", errors.New("no GPU"), run.Broken, "no GPU"},
	} {
		s := newSite(t)
		task, r := s.enter("0")
		err := task.Serve(t.Context(), r, func(context.Context) error {
			if c.event != "" {
				s.attempt(r, run.Event{Kind: c.event})
			}
			return c.err
		})
		if job, _ := r.Job(); !errors.Is(err, c.err) || job.ID != "" {
			t.Errorf("%s: got %v, and %s", c.state, err, job)
		}
		s.expect(r, c.state, "", c.failure)
	}
}
