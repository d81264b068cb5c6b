package app

import (
	"context"
	"sync"
	"time"

	"ddro/app/internal/jobs"
	"ddro/engine"
	"ddro/views"
)

// collectionPoll is how often the collection's files are looked at, unless there are so many that this takes long.
const collectionPoll = 500 * time.Millisecond

// followCollection opens the workspace afresh when its collection's files change, so that no pane shows a
// document that has gone. While the files cannot be read it says why, once, and keeps trying.
func (m *model) followCollection(ctx context.Context, workspace *engine.Workspace) {
	pause, reported := collectionPoll, ""
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		start := time.Now()
		if workspace.Corpus().Outdated() {
			fresh, err := engine.Open(workspace.Dir(), engine.Options{Set: capThreads(workspace.Dir(), m.options.Set)})
			if err == nil {
				show := m.prepare(fresh)
				m.post(func() { m.replaceWorkspace(show) })
				return
			}
			if err.Error() != reported {
				reported = err.Error()
				m.post(func() {
					m.say(views.Say{Text: "The collection has changed, and cannot be read: " + err.Error(), Failed: true})
				})
			}
		}
		pause = max(collectionPoll, 10*time.Since(start))
	}
}

// replaceWorkspace starts every pane afresh, since they know documents by their numbers. The question and
// the chosen systems stay.
func (m *model) replaceWorkspace(show func()) {
	m.pane().Update(views.Hidden{})
	m.detach()
	m.lanes.CancelAll()
	old, atWork := m.workspace, m.atWork
	go func() {
		atWork.Wait()
		_ = old.Close() // nothing that was shown depends on it
	}()
	m.dialog, m.jobs, m.atWork = nil, jobs.Table{}, &sync.WaitGroup{}
	for i, t := range tabs {
		earlier := m.panes[i]
		m.panes[i] = t.open(&m.world)
		m.panes[i].Update(views.Replaces{Earlier: earlier})
	}
	show()
	m.say(views.Say{Text: "The collection has changed, and was read again. In Train, u updates the runs"})
}
