package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"ddro/app/internal/jobs"
	"ddro/app/internal/watch"
	"ddro/engine"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/views"
	"ddro/views/theme"
)

// open opens the workspace, off the update loop. If that fails the app ends, and Run returns the error.
func (m *model) open() tea.Msg {
	workspace, demo, err := openWorkspace(m.options, jobs.Throttle(func(p progress.Update) {
		m.post(func() { m.opening = p })
	}))
	if err != nil {
		return posted(func() { m.failure, m.quitting = err, true })
	}
	show := m.prepare(workspace)
	return posted(func() {
		show()
		if demo {
			m.startDemo()
		}
		m.pressEarlyKeys()
	})
}

// prepare reads a workspace's runs. It returns a function, for the update loop, that shows and follows them.
func (m *model) prepare(workspace *engine.Workspace) (show func()) {
	b := newBackend(workspace, m.options.Set)
	watcher, first := watch.New(workspace, engine.Baselines(), workspace.Training().CheckJobs, workspace.Updating().Note, b.trainer)
	return func() {
		ctx, detach := context.WithCancel(m.ctx)
		m.detach = detach
		m.attach(b, first)
		go m.followCollection(ctx, workspace)
		go watcher.Watch(ctx, b.wake, func(s watch.Snapshot) {
			m.post(func() {
				if ctx.Err() == nil {
					m.setWorld(s)
					m.tellAll(views.Changed{})
				}
			})
		})
	}
}

// attach shows a workspace that has just been opened.
func (m *model) attach(b *backend, first watch.Snapshot) {
	if m.backend == nil {
		m.world.History = b.savedHistory
	}
	m.backend = b
	for _, t := range tabs {
		m.jobs.Add(t.jobs(b)...)
	}
	m.mode.Light = m.mode.Light || first.World.Config.TUI.Light
	theme.Use(m.mode)
	m.setWorld(first)
	m.tellAll(views.Opened{})
	m.tell(m.tab, views.Shown{})
}

// startDemo trains the demo, unless it has been trained to the end.
func (m *model) startDemo() {
	finished := func(r views.Run) bool { return r.Run.Kind == run.Control && r.State == run.Done }
	if !slices.ContainsFunc(m.world.Runs, finished) {
		m.world.Working = true
		m.carryOut(m.tab, views.Start{})
	}
}

// setWorld takes the watcher's latest snapshot, and reports any new failure in the footer, whatever the pane.
func (m *model) setWorld(s watch.Snapshot) {
	if s.Err != nil {
		m.say(views.Say{Text: s.Err.Error(), Failed: true})
	}
	if crash := s.World.Crash; crash != nil && crash != m.world.Crash && crash.How != "" {
		m.say(views.Say{Text: "The trainer ended badly; the Train pane shows its output", Failed: true})
	}
	for _, r := range s.World.Runs {
		if before, ok := m.world.Find(r.Run.ID); ok && before.Active() && r.Failed() {
			m.say(views.Say{Text: fmt.Sprintf("%s has %s; the Train pane says why", r.Label, r.State), Failed: true})
		}
	}
	s.World.Question, s.World.History = m.world.Question, m.world.History
	m.world = s.World
}

func openWorkspace(o Options, report progress.Reporter) (workspace *engine.Workspace, demo bool, err error) {
	dir := o.Dir
	if dir == "" {
		dir = "."
		_, err = os.Stat(watch.SettingsFile)
		if errors.Is(err, fs.ErrNotExist) {
			demo = true
			dir, err = engine.Demo()
			if err != nil {
				return nil, false, err
			}
		}
	}
	workspace, err = engine.Open(dir, engine.Options{Set: capThreads(dir, o.Set), Progress: report})
	return workspace, demo, err
}

// capThreads adds to set what tui.threads asks for. It leaves faulty settings for engine.Open to report.
func capThreads(dir string, set []string) []string {
	c, err := engine.ReadSettings(dir, set)
	if err != nil || c.TUI.Threads == 0 || c.Threads > 0 && c.Threads <= c.TUI.Threads {
		return set
	}
	return append(slices.Clone(set), fmt.Sprintf("threads=%d", min(c.TUI.Threads, runtime.NumCPU())))
}
