package app

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"ddro/engine"
	"ddro/engine/config"
	"ddro/engine/run"
	"ddro/views"
	"ddro/views/theme"
)

const settingsFile = "ddro.toml"

// open opens the workspace, off the loop. If that fails the app ends, and its caller has the error.
func (m *model) open() tea.Msg {
	workspace, demo, err := openWorkspace(m.options, throttle(func(p engine.Progress) {
		m.post(func() { m.opening = p })
	}))
	if err != nil {
		return posted(func() { m.failure, m.quitting = err, true })
	}
	b := newBench(workspace, m.options.Set)
	w := &watcher{bench: b, modified: map[string]time.Time{}, last: views.World{Open: true, Hardware: b.Hardware()}}
	first, _ := w.look(true)
	return posted(func() {
		m.bench = b
		m.mode.Light = m.mode.Light || first.world.Config.TUI.Light
		theme.Use(m.mode)
		m.see(first)
		m.tellAll(views.Opened{})
		m.tell(m.tab, views.Shown{})
		go w.watch(m.ctx, func(s sight) {
			m.post(func() {
				m.see(s)
				m.tellAll(views.Changed{})
			})
		})
		finished := func(r views.Run) bool { return r.Run.Kind == run.Control && r.State == run.Done }
		if demo && !slices.ContainsFunc(m.world.Runs, finished) {
			m.world.Working = true
			m.carryOut(m.tab, views.Start{})
		}
	})
}

// see takes in the watcher's news, and points to any new trouble wherever the user is.
func (m *model) see(s sight) {
	if s.err != nil {
		m.say(views.Say{Text: s.err.Error(), Failed: true})
	}
	if crash := s.world.Crash; crash != nil && crash != m.world.Crash && crash.How != "" {
		m.say(views.Say{Text: "The trainer ended badly; the Train pane has its last words", Failed: true})
	}
	for _, r := range s.world.Runs {
		if before, ok := m.world.Find(r.Run.ID); ok && before.Active() && r.Failed() {
			m.say(views.Say{Text: fmt.Sprintf("%s has %s; the Train pane says why", r.Label, r.State), Failed: true})
		}
	}
	s.world.Question = m.world.Question
	m.world = s.world
}

func openWorkspace(o Options, progress func(engine.Progress)) (workspace *engine.Workspace, demo bool, err error) {
	dir := o.Dir
	if dir == "" {
		dir = "."
		_, err = os.Stat(settingsFile)
		if errors.Is(err, fs.ErrNotExist) {
			demo = true
			dir, err = engine.Demo()
			if err != nil {
				return nil, false, err
			}
		}
	}
	workspace, err = engine.Open(dir, engine.Options{Set: capThreads(dir, o.Set), Progress: progress})
	return workspace, demo, err
}

// capThreads adds to set what tui.threads asks for. It leaves faulty settings for engine.Open to report.
func capThreads(dir string, set []string) []string {
	c, err := config.Load(filepath.Join(dir, settingsFile))
	if err == nil {
		c, err = c.With(set...)
	}
	if err != nil || c.TUI.Threads == 0 || c.Threads > 0 && c.Threads <= c.TUI.Threads {
		return set
	}
	return append(slices.Clone(set), fmt.Sprintf("threads=%d", min(c.TUI.Threads, runtime.NumCPU())))
}
