package app

import (
	"context"
	"io"
	"reflect"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"ddro/engine"
	"ddro/views"
	"ddro/views/layout"
	"ddro/views/theme"
)

// model is the whole screen. Only the update loop touches it; other goroutines post to it.
type model struct {
	ctx       context.Context
	options   Options
	send      func(tea.Msg)
	clipboard io.Writer    // the terminal
	pause     func() error // suspends the process
	mode      theme.Mode

	*bench  // nil until the workspace is open
	opening engine.Progress
	world   views.World

	panes   []views.Pane // one for each of tabs
	zoomed  []bool
	tab     int
	w, h    int
	dialog  dialog
	said    views.Say
	jobs    map[reflect.Type]job
	running map[lane]*running

	quitting bool
	failure  error
	farewell string
}

func newModel(ctx context.Context, o Options) *model {
	m := &model{ctx: ctx, options: o, zoomed: make([]bool, len(tabs)), jobs: map[reflect.Type]job{}, running: map[lane]*running{}}
	for _, t := range tabs {
		m.panes = append(m.panes, t.open(&m.world))
		for _, j := range t.jobs {
			m.jobs[j.intent] = j
		}
	}
	return m
}

// posted is work that another goroutine wants done on the update loop.
type posted func()

func (m *model) post(f func()) { m.send(posted(f)) }

// Init opens the workspace behind the first screen.
func (m *model) Init() tea.Cmd { return m.open }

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

func (m *model) carryOut(pane int, intent views.Intent) {
	switch intent := intent.(type) {
	case nil:
	case views.Batch:
		for _, each := range intent {
			m.carryOut(pane, each)
		}
	case views.Cancel:
		m.cancel(laneOf(pane, intent.Intent))
	case views.After:
		m.after(laneOf(pane, intent), intent.Delay, func() { m.tell(pane, intent.Msg) })
	case views.Say:
		m.say(intent)
	case views.Menu:
		m.dialog = newMenu(pane, intent)
	case views.Open:
		if tab := slices.IndexFunc(tabs, func(t tab) bool { return t.name == intent.Pane }); tab >= 0 {
			m.turnTo(tab)
			m.tell(tab, intent)
		}
	case views.Start:
		m.act(func() error { return m.start(intent.IDs) }, nil)
	case views.Stop:
		m.act(func() error { return m.stop(intent.IDs) }, func() { m.say(views.Say{Text: "Stopping; what has been trained is saved"}) })
	default:
		m.begin(pane, intent)
	}
}
