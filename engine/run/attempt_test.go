package run

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

func wantState(t *testing.T, r *Run, want State) *History {
	t.Helper()
	h := must(r.History())
	if h.State != want {
		t.Errorf("the run is %v, want %v", h.State, want)
	}
	return h
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain")
		}
	}
}

func TestTheLifeOfARun(t *testing.T) {
	r := newRun(t)
	wantState(t, r, Queued)
	do(t, r.Cancel())
	wantState(t, r, Halted)

	for _, ending := range []struct {
		kind    EventKind
		state   State
		failure string
	}{{Stopped, Halted, ""}, {Failed, Broken, "why"}, {Stepped, Died, "the trainer went silent at step 0"}, {Finished, Done, ""}} {
		do(t, r.Requeue())
		if h := wantState(t, r, Queued); h.Failure != "" {
			t.Errorf("a queued run has failed: %s", h.Failure)
		}
		a := must(r.Begin())
		do(t, r.Requeue())
		wantState(t, r, Running)
		do(t, a.Log(Event{Kind: Started}), a.Log(Event{Kind: ending.kind, Text: "why"}), a.Close(), a.Close(), r.Cancel())
		if h := wantState(t, r, ending.state); h.Failure != ending.failure {
			t.Errorf("the failure is %q, want %q", h.Failure, ending.failure)
		}
		if err := a.Log(Event{Kind: Noted}); !errors.Is(err, os.ErrClosed) {
			t.Errorf("logging after Close gave %v", err)
		}
	}
	do(t, r.Requeue(), must(r.Begin()).Close())
	wantState(t, r, Done)

	for _, kind := range []Kind{Imported, External} {
		wantState(t, must(Create(t.TempDir(), Manifest{Name: "theirs", Kind: kind}, "1")), Done)
	}
}

func TestTheHeartbeatTellsRunningFromDied(t *testing.T) {
	for name, c := range map[string]struct {
		host string
		age  time.Duration
		want State
	}{
		"fresh from elsewhere":     {"elsewhere", 0, Running},
		"stale from elsewhere":     {"elsewhere", time.Hour, Died},
		"here, with the lock free": {thisHost(), 0, Died},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun(t)
			do(t, must(r.Begin()).Close(), writeJSON(r.path(heartbeatFile), heartbeat{format, 1, os.Getpid(), c.host, time.Now().Add(-c.age)}))
			wantState(t, r, c.want)
			appendToLog(r, line(1, 0, Event{Kind: Started}))
			wantState(t, r, c.want)
		})
	}
}

func TestASecondTrainerIsTurnedAway(t *testing.T) {
	r := newRun(t)
	first := must(r.Begin())
	do(t, r.RequestStop())
	_, err := must(Open(r.Dir)).Begin()
	if !errors.Is(err, ErrBusy) {
		t.Errorf("got %v", err)
	}
	wantError(t, err, fmt.Sprintf("process %d on %s", os.Getpid(), thisHost()))
	eventually(t, first.StopRequested)
	do(t, first.Close())
}

func TestBeginClearsAnOldStopAndCancelReachesATrainer(t *testing.T) {
	r := newRun(t)
	do(t, r.RequestStop())
	a := must(r.Begin())
	if exists(r.path(stopFile)) || a.StopRequested() {
		t.Error("an old request stops a new attempt")
	}
	do(t, r.Cancel())
	eventually(t, a.StopRequested)
	do(t, a.Close())
}

func TestALongFailureIsCutAndStillRead(t *testing.T) {
	r := newRun(t)
	a := must(r.Begin())
	do(t, a.Log(Event{Kind: Failed, Text: strings.Repeat("<", 2<<20)}), a.Close())
	wantState(t, r, Broken)
}

func TestAFollowerNeverSeesALiveTrainerAsDead(t *testing.T) {
	r := newRun(t)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for step := range 40 {
			a := must(r.Begin())
			must(0, errors.Join(a.Log(Event{Kind: Started, Step: step}), a.Log(stepped(step+1, 1)), a.Log(Event{Kind: Stopped}), a.Close()))
		}
	}()
	for follower := r.Follow(); ; {
		if h, _, err := follower.Poll(); err != nil || h.State == Died {
			t.Errorf("%v at step %d: %v", h.State, h.Step, err)
		}
		select {
		case <-done:
			return
		default:
		}
	}
}

func TestAWriteCutShortLeavesNoHalfLine(t *testing.T) {
	r := newRun(t)
	a := must(r.Begin())
	do(t, a.Log(stepped(1, 1)))
	size := must(os.Stat(r.path(eventsFile))).Size()
	var usual syscall.Rlimit
	do(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	do(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(size) + 20, Max: usual.Max}))
	err := a.Log(stepped(2, 1))
	do(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	wantError(t, err, "logging step 2")
	if now := must(os.Stat(r.path(eventsFile))).Size(); now != size {
		t.Errorf("the log has %d bytes, want %d", now, size)
	}
	do(t, a.Log(Event{Kind: Failed, Text: err.Error()}), a.Close())
	wantState(t, r, Broken)
}
