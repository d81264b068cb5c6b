// Package trainer queues runs, and keeps a child process, "ddro train --queue", at work on them.
package trainer

import (
	"slices"
	"sync"

	"ddro/engine/run"
	"ddro/views"
)

// Workspace is the part of a workspace that finds runs.
type Workspace interface {
	Dir() string
	Run(name string) (*run.Run, error)
	Pipeline() ([]*run.Run, error)
}

// Queue queues and stops runs.
type Queue interface {
	Queue(runs ...*run.Run) error
	Stop(runs ...*run.Run) error
}

// Trainer starts and stops training for the workbench. Its methods may be called from any goroutine.
type Trainer struct {
	workspace Workspace
	queue     Queue
	set       []string // the user's --set overrides, which the child needs too
	changed   func()

	mutex   sync.Mutex
	working bool // the child is alive
	again   bool // runs were queued while it was, perhaps after its last look at the queue
	crash   *views.Crash
}

// New returns an idle trainer. It calls changed whenever the runs, or its own state, may have changed.
func New(workspace Workspace, queue Queue, set []string, changed func()) *Trainer {
	return &Trainer{workspace: workspace, queue: queue, set: set, changed: changed}
}

// Start trains the runs with these IDs, or with none the whole pipeline.
func (t *Trainer) Start(ids []string) error {
	defer t.changed()
	runs, err := t.find(ids)
	if len(ids) == 0 {
		runs, err = t.workspace.Pipeline()
	}
	if err != nil {
		return err
	}
	return t.Train(runs...)
}

// Stop has the runs with these IDs save and stop, or leave the queue.
func (t *Trainer) Stop(ids []string) error {
	defer t.changed()
	runs, err := t.find(ids)
	if err != nil {
		return err
	}
	return t.queue.Stop(runs...)
}

func (t *Trainer) find(ids []string) ([]*run.Run, error) {
	runs := make([]*run.Run, len(ids))
	for i, id := range ids {
		r, err := t.workspace.Run(id)
		if err != nil {
			return nil, err
		}
		runs[i] = r
	}
	return runs, nil
}

// Train queues runs, and starts the child unless it is at work already or Slurm has them all.
func (t *Trainer) Train(runs ...*run.Run) error {
	defer t.changed()
	if err := t.queue.Queue(runs...); err != nil {
		return err
	}
	if !slices.ContainsFunc(runs, trainedLocally) {
		return nil
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.again = t.working
	if t.working {
		return nil
	}
	return t.launch()
}

func trainedLocally(r *run.Run) bool {
	job, _ := r.Job()
	return job.ID == ""
}

// State reports whether the child is alive, and how the last one died, if it did.
func (t *Trainer) State() (working bool, crash *views.Crash) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.working, t.crash
}

// Overrides returns the settings that the child is given with --set.
func (t *Trainer) Overrides() []string { return t.set }
