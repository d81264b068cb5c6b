package app

import (
	"context"
	"io"
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"ddro/app/internal/dialog"
	"ddro/app/internal/jobs"
	"ddro/app/internal/lane"
	"ddro/engine/progress"
	"ddro/views"
	"ddro/views/layout"
	"ddro/views/theme"
)

// model is the whole screen. Only the update loop touches it; other goroutines post to it.
type model struct {
	ctx       context.Context
	options   Options
	send      func(tea.Msg)
	clipboard io.Writer // the terminal
	suspend   func() error
	mode      theme.Mode

	*backend        // nil until the workspace is open
	detach   func() // ends the watching of that workspace
	opening  progress.Update
	world    views.World
	early    []keypress // typed before the workspace opened, and kept for it

	panes  []views.Pane // one for each of tabs
	zoomed []bool
	tab    int
	w, h   int

	dialog     dialog.Dialog // nil if none is open
	dialogPane int           // the pane that asked for it
	notice     views.Say     // shown in the footer

	jobs   jobs.Table
	lanes  *lane.Set
	atWork *sync.WaitGroup // the jobs that may be reading this workspace

	quitting    bool
	failure     error
	exitMessage string
}

func newModel(ctx context.Context, o Options) *model {
	m := &model{ctx: ctx, options: o, zoomed: make([]bool, len(tabs)), jobs: jobs.Table{}, atWork: &sync.WaitGroup{}}
	m.lanes = lane.NewSet(ctx, m.post)
	for _, t := range tabs {
		m.panes = append(m.panes, t.open(&m.world))
	}
	return m
}

// posted is work that another goroutine wants done on the update loop.
type posted func()

func (m *model) post(f func()) { m.send(posted(f)) }

// Init opens the workspace while the first screen is shown.
func (m *model) Init() tea.Cmd {
	m.pressTyped(m.options.Typed)
	if m.quitting {
		return tea.Quit
	}
	return m.open
}

// Update takes a key, the mouse, a new size or posted work.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case posted:
		msg()
	case tea.WindowSizeMsg:
		m.w, m.h = msg.Width, msg.Height
	case tea.KeyMsg:
		m.key(msg)
	case tea.MouseMsg:
		m.mouse(msg)
	}
	if m.quitting {
		return m, tea.Quit
	}
	return m, nil
}

func (m *model) pane() views.Pane { return m.panes[m.tab] }

// screen lays the pane out between the header and the footer.
func (m *model) screen(zoomed bool) layout.Screen {
	zoom := ""
	if zoomed {
		zoom = m.pane().Focus()
	}
	return layout.Place(m.pane().Layout(m.w, m.h-2), m.w, m.h-2, zoom)
}

// tell gives a pane a message, and carries out what it wants done.
func (m *model) tell(pane int, msg any) { m.carryOut(pane, m.panes[pane].Update(msg)) }

func (m *model) tellAll(msg any) {
	for pane := range m.panes {
		m.tell(pane, msg)
	}
}

func (m *model) turnTo(tab int) {
	before := m.tab
	m.tab = tab
	if m.world.Open && tab != before {
		m.tell(before, views.Hidden{})
		m.tell(tab, views.Shown{})
	}
}
