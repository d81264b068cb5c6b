// Package team spreads one command's work over several processes, on one machine or more.
//
// The first process runs the command as it would alone, and is the only one to write a run. The others
// wait for it to start a [Job], and do the parts of that which it hands them. All that passes between
// them goes through libtorch's collectives.
package team

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"ddro/engine/tensor"
)

// ErrLost matches the reason why a team has broken up: one of its processes has died or fallen silent.
var ErrLost = errors.New("the processes cannot go on together")

// A Team is one process's view of them all. A nil one is a process on its own.
type Team struct {
	Place
	Local int // how many are on this machine

	folder   string
	children []child
	group    tensor.ProcessGroup

	mutex sync.Mutex   // one exchange at a time
	jobs  atomic.Int64 // started so far

	work      context.Context // the first's command runs under it
	interrupt context.CancelCauseFunc
	ended     context.Context
	end       context.CancelCauseFunc
	dismissed atomic.Bool // after which a process that ends is no loss
}

// Join starts the others if that falls to this process, and waits for them all. They meet in a folder under
// dir, which each must see. When any one's context ends, so does the first's Context. It is called before
// any tensor work, and the team must be closed.
func Join(ctx context.Context, place Place, dir string) (*Team, error) {
	if !tensor.HasCollectives() {
		return nil, errors.New(`this ddro was built against a libtorch without Gloo, so it trains in one process: "make setup" says why`)
	}
	t := &Team{Place: place, folder: filepath.Join(dir, place.folderName())}
	t.work, t.interrupt = context.WithCancelCause(context.WithValue(ctx, teamKey{}, t))
	t.ended, t.end = context.WithCancelCause(context.Background())
	if err := t.join(ctx); err != nil {
		t.lose(err)
		if place.Launcher == Own { // or else the others may have yet to read what is wrong
			t.Close()
		}
		return nil, err
	}
	return t, nil
}

func (t *Team) join(signalled context.Context) error {
	if t.Launcher == Own && !t.First() {
		go t.watchParent()
	} else if t.Launcher == Own {
		if err := t.startOthers(); err != nil {
			return err
		}
	}
	roll, err := meet(t.work, t.Place, t.folder)
	if err != nil {
		return err
	}
	if err := checkCommands(t.Place, roll); err != nil {
		return err
	}
	host := roll[t.Rank].Host
	t.Local = onHost(roll, host)
	tensor.TakeSeat(onHost(roll[:t.Rank], host), t.cores())
	pulse, err := t.connect(filepath.Join(t.folder, roll[0].Token))
	if err != nil {
		return err
	}
	go t.pulse(signalled, pulse)
	return nil
}

// cores is this process's share of them.
func (t *Team) cores() int {
	if given, _ := strconv.Atoi(os.Getenv("SLURM_CPUS_PER_TASK")); t.Launcher == Srun && given > 0 {
		return given
	}
	return max(1, runtime.GOMAXPROCS(0)/t.Local)
}

// connect makes the group for the work, and another for the pulse. On one machine they listen on loopback alone.
func (t *Team) connect(file string) (pulse tensor.ProcessGroup, err error) {
	loopback := t.Local == t.Size
	if loopback && os.Getenv("NCCL_SOCKET_IFNAME") == "" {
		if err := os.Setenv("NCCL_SOCKET_IFNAME", "lo"); err != nil {
			return pulse, err
		}
	}
	timer := time.AfterFunc(meetingPatience, func() {
		t.lose(errors.New("they have met, and cannot connect: set GLOO_SOCKET_IFNAME to an interface that all the machines share"))
	})
	defer timer.Stop()
	var groups [2]tensor.ProcessGroup
	err = t.await(func() (err error) {
		for i := 0; i < len(groups) && err == nil; i++ {
			groups[i], err = tensor.JoinGroup(file+"-"+strconv.Itoa(i), t.Rank, t.Size, loopback)
		}
		return err
	})
	if err != nil {
		return pulse, context.Cause(t.ended)
	}
	t.group = groups[0]
	return groups[1], nil
}

type teamKey struct{}

// Context is the one for the first process's work. Jobs that are started under it are shared out. If a
// process is lost it ends, with a cause that matches ErrLost.
func (t *Team) Context() context.Context { return t.work }

// From gives the team that work under a context may use, or nil.
func From(ctx context.Context) *Team {
	t, _ := ctx.Value(teamKey{}).(*Team)
	return t
}

// Processes is 1 for a nil team.
func (t *Team) Processes() int {
	if t == nil {
		return 1
	}
	return t.Size
}

// Scratch makes a folder that every process sees. It goes with the team, if not before.
func (t *Team) Scratch() (string, error) { return os.MkdirTemp(t.folder, "") }

// SumGradients replaces each weight's gradient by its sum over the processes. They all call it, in a
// tensor scope, as their part of one Each.
func (t *Team) SumGradients(weights []*tensor.Tensor) error {
	return t.orLose(t.group.SumGradients(weights))
}

// Abandon breaks the team up, when this process cannot take its part in a collective.
func (t *Team) Abandon(why error) { t.lose(fmt.Errorf("%s: %w", t.Place, why)) }

// Ended is closed when the team breaks up, in good order or not.
func (t *Team) Ended() <-chan struct{} { return t.ended.Done() }

// Lost says why the team has broken up, if that was not in good order.
func (t *Team) Lost() error {
	if cause := context.Cause(t.ended); errors.Is(cause, ErrLost) {
		return cause
	}
	return nil
}

func (t *Team) lose(why error) {
	if t.dismissed.Load() {
		t.end(nil)
		return
	}
	why = fmt.Errorf("%w: %w", ErrLost, why)
	t.interrupt(why)
	t.end(why)
}

// loseSoon leaves time for a watcher that knows better what has happened.
func (t *Team) loseSoon(wait time.Duration, why error) {
	select {
	case <-t.ended.Done():
	case <-time.After(wait):
		t.lose(why)
	}
}

// orLose gives up the team after a collective has failed, since the others may still be waiting in it.
// Like any work whose context has ended, the caller then gets context.Canceled.
func (t *Team) orLose(err error) error {
	if err == nil {
		return nil
	}
	t.loseSoon(5*beatInterval, err)
	return context.Canceled
}

// await leaves a call to itself if the team ends, since one that waits for a silent process cannot be interrupted.
func (t *Team) await(call func() error) error {
	if t.ended.Err() != nil {
		return context.Canceled
	}
	result := make(chan error, 1)
	go func() { result <- call() }()
	select {
	case err := <-result:
		return t.orLose(err)
	case <-t.ended.Done():
		return context.Canceled
	}
}

// Close, in the first process, dismisses the others and waits for those that it started.
func (t *Team) Close() {
	if t.First() && t.ended.Err() == nil {
		_, _ = t.exchange(t.toOthers(order{Verb: dismiss}), nil) // a loss now costs nothing
		t.dismissed.Store(true)
	}
	<-t.ended.Done()
	if t.Lost() != nil {
		t.reap(0)
	} else {
		t.reap(leaving)
	}
	if t.First() || t.Lost() != nil {
		_ = os.RemoveAll(t.folder)
	}
}
