package app

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"ddro/engine"
	"ddro/engine/run"
	"ddro/views"
	"ddro/views/pick"
)

// bench is an open workspace, with the trainer process that works through its queue.
type bench struct {
	*engine.Workspace
	set     []string      // the user's overrides, which the trainer needs too
	changes chan struct{} // wakes the watcher

	collection func() *pick.Collection

	mutex   sync.Mutex
	working bool // a trainer that was started here is alive
	again   bool // runs were queued meanwhile, perhaps after it last looked
	crash   *views.Crash
}

func newBench(workspace *engine.Workspace, set []string) *bench {
	collection := sync.OnceValue(func() *pick.Collection { return pick.NewCollection(workspace.Corpus()) })
	return &bench{Workspace: workspace, set: set, changes: make(chan struct{}, 1), collection: collection}
}

// changed has the watcher look at everything afresh.
func (b *bench) changed() {
	select {
	case b.changes <- struct{}{}:
	default:
	}
}

func (b *bench) find(ids []string) ([]*run.Run, error) {
	runs := make([]*run.Run, len(ids))
	for i, id := range ids {
		var err error
		runs[i], err = b.Run(id)
		if err != nil {
			return nil, err
		}
	}
	return runs, nil
}

// start trains the runs with these IDs, or with none the whole pipeline.
func (b *bench) start(ids []string) error {
	defer b.changed()
	runs, err := b.find(ids)
	if len(ids) == 0 {
		runs, err = b.Pipeline()
	}
	if err != nil {
		return err
	}
	return b.train(runs...)
}

func (b *bench) stop(ids []string) error {
	defer b.changed()
	runs, err := b.find(ids)
	if err != nil {
		return err
	}
	return b.Stop(runs...)
}

// train queues runs, and sees that a trainer will come to them.
func (b *bench) train(runs ...*run.Run) error {
	defer b.changed()
	unheld := func(r *run.Run) bool { job, _ := r.Job(); return job.ID == "" }
	if err := b.Queue(runs...); err != nil || !slices.ContainsFunc(runs, unheld) {
		return err
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.again = b.working
	if b.working {
		return nil
	}
	return b.launch()
}

func (b *bench) logPath() string { return filepath.Join(b.Dir(), "cache", "trainer.log") }

// trainerNiceness lets the screen and its searches go first when the cores are busy.
const trainerNiceness = 10

// startBehind starts a trainer in a session of its own, so that it can outlive the terminal.
func startBehind(child *exec.Cmd) error {
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := child.Start(); err != nil {
		return fmt.Errorf("starting the trainer: %w", err)
	}
	// This fails only if the app is nicer already, and then so is the child.
	_ = syscall.Setpriority(syscall.PRIO_PGRP, child.Process.Pid, trainerNiceness)
	return nil
}

// launch starts a trainer on the queue. The caller holds the mutex.
func (b *bench) launch() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(b.logPath()), 0o777); err != nil {
		return err
	}
	log, err := os.OpenFile(b.logPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	earlier, err := log.Stat()
	if err != nil {
		return err
	}

	arguments := []string{"-C", b.Dir()}
	for _, assignment := range b.set {
		arguments = append(arguments, "--set", assignment)
	}
	child := exec.Command(program, append(arguments, "train", "--queue")...)
	child.Stdout, child.Stderr = log, log
	if err := startBehind(child); err != nil {
		return err
	}
	b.working, b.again, b.crash = true, false, nil
	go func() { b.ended(child.Wait(), earlier.Size()) }()
	return nil
}

// ended notes how the trainer went, whose output starts at an offset in the log.
func (b *bench) ended(err error, offset int64) {
	defer b.changed()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.working = false
	if err == nil && b.again {
		err = b.launch()
	}
	if err != nil {
		b.crash = &views.Crash{How: err.Error(), LastWords: lastWords(b.logPath(), offset), Log: b.logPath()}
	}
}

func (b *bench) trainer() (working bool, crash *views.Crash) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.working, b.crash
}
