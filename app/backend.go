package app

import (
	"ddro/app/internal/history"
	"ddro/app/internal/trainer"
	"ddro/engine"
	"ddro/views"
)

// backend is an open workspace, with the trainer that works through its queue.
type backend struct {
	workspace *engine.Workspace
	trainer   *trainer.Trainer
	wake      chan struct{} // the watcher listens on it

	savedHistory views.History // as it was when the workspace was opened
}

func newBackend(workspace *engine.Workspace, set []string) *backend {
	b := &backend{workspace: workspace, wake: make(chan struct{}, 1), savedHistory: history.Load(workspace.Dir())}
	b.trainer = trainer.New(workspace, workspace.Training(), set, b.changed)
	return b
}

// changed has the watcher read the runs and the settings again, without waiting for its next poll.
func (b *backend) changed() {
	select {
	case b.wake <- struct{}{}:
	default:
	}
}
