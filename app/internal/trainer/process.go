package trainer

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"ddro/views"
)

func (t *Trainer) logPath() string { return filepath.Join(t.workspace.Dir(), "cache", "trainer.log") }

// niceness lets the screen and its searches go first when the cores are busy.
const niceness = 10

// StartDetached starts a trainer at a low priority, and apart from the terminal so that it can outlive it.
func StartDetached(child *exec.Cmd) error {
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := child.Start(); err != nil {
		return fmt.Errorf("starting the trainer: %w", err)
	}
	// This fails only if the workbench already has a lower priority, which the child then inherits.
	_ = syscall.Setpriority(syscall.PRIO_PGRP, child.Process.Pid, niceness)
	return nil
}

// launch starts a trainer on the queue. The caller holds the mutex.
func (t *Trainer) launch() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(t.logPath()), 0o777); err != nil {
		return err
	}
	log, err := os.OpenFile(t.logPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	earlier, err := log.Stat()
	if err != nil {
		return err
	}

	arguments := []string{"-C", t.workspace.Dir()}
	for _, assignment := range t.Overrides() {
		arguments = append(arguments, "--set", assignment)
	}
	child := exec.Command(program, append(arguments, "train", "--queue", "--processes=1")...)
	child.Stdout, child.Stderr = log, log
	if err := StartDetached(child); err != nil {
		return err
	}
	t.working, t.again, t.crash = true, false, nil
	go func() { t.ended(child.Wait(), earlier.Size()) }()
	return nil
}

// ended records the child's exit, and starts another if more runs were queued. Offset is where its output begins in the log.
func (t *Trainer) ended(err error, offset int64) {
	defer t.changed()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.working = false
	if err == nil && t.again {
		err = t.launch()
	}
	if err != nil {
		t.crash = &views.Crash{How: err.Error(), Excerpt: crashExcerpt(t.logPath(), offset), Log: t.logPath()}
	}
}
