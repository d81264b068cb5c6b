package app

import (
	"slices"
	"strconv"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"

	"ddro/app/internal/dialog"
	"ddro/views"
)

// keys returns the bindings that hold in every pane, after the pane's own.
func (m *model) keys() []views.Binding {
	open := func() bool { return m.world.Open }
	do := func(f func()) func(string) views.Intent {
		return func(string) views.Intent { f(); return nil }
	}
	var digits []string
	for i := range tabs {
		digits = append(digits, strconv.Itoa(i+1), "alt+"+strconv.Itoa(i+1))
	}
	return []views.Binding{
		{Keys: digits, Label: "1–" + strconv.Itoa(len(tabs)), Help: "turn to a pane; with alt, also from a text box", Do: func(key string) views.Intent {
			m.turnTo(int(key[len(key)-1] - '1'))
			return nil
		}},
		{Keys: []string{"tab", "shift+tab"}, Help: "focus the next box, or the one before", When: open, Do: func(key string) views.Intent {
			m.pane().SetFocus(m.screen(false).Next(m.pane().Focus(), map[string]int{"tab": 1, "shift+tab": -1}[key]))
			return nil
		}},
		{Keys: []string{"+", "="}, Label: "+", Help: "zoom the focused box, or show all again", When: open, Do: do(m.zoom)},
		{Keys: []string{"esc"}, Help: "leave the zoom", Hint: "unzoom", When: func() bool { return m.zoomed[m.tab] }, Do: do(m.zoom)},
		{Keys: []string{"y"}, Help: "copy to the clipboard, also over SSH", When: open, Do: m.askToCopy},
		{Keys: []string{"ctrl+s"}, Help: "export a table, chart, ranking or beam tree to a file", When: open, Do: m.askToExport},
		{Keys: []string{"?", "f1"}, Help: "show the keys", Do: do(m.showHelp)},
		{Keys: []string{"ctrl+z"}, Help: "suspend", Do: do(m.pause)},
		{Keys: []string{"q", "ctrl+c"}, Help: "quit; during training, ask first whether to stop it", Do: func(string) views.Intent { return m.askToQuit() }},
	}
}

func (m *model) zoom() { m.zoomed[m.tab] = !m.zoomed[m.tab] }

// pause suspends the process. If the terminal cannot be taken back afterwards, the app ends.
func (m *model) pause() {
	m.failure = m.suspend()
	m.quitting = m.failure != nil
}

func (m *model) key(k tea.KeyMsg) {
	switch {
	case k.Paste:
		m.press("paste", string(k.Runes))
	case k.Type == tea.KeyRunes && !k.Alt:
		// Keys that come faster than they are read arrive together.
		for _, r := range k.Runes {
			m.press(string(r), string(r))
		}
	case k.Type == tea.KeySpace && !k.Alt:
		m.press(" ", " ")
	default:
		m.press(k.String(), "")
	}
}

// press gives a key to the dialog, or else the pane, or else the app. Text is what the key types, if anything.
func (m *model) press(key, text string) {
	m.notice = views.Say{}
	if m.dialog != nil {
		m.resolve(m.dialog.Press(key, text))
		return
	}
	if !m.world.Open && m.waitsForWorkspace(key) {
		m.early = append(m.early, keypress{key, text})
		return
	}
	var intent views.Intent
	taken := false
	if m.world.Open {
		intent, taken = views.Press(m.pane(), key, text)
	}
	if !taken {
		intent, _ = views.Dispatch(m.keys(), "", key)
	}
	m.carryOut(m.tab, intent)
}

type keypress struct{ key, text string }

// typingAhead reports whether, while the workspace opens, a letter may be meant for a text box.
func (m *model) typingAhead() bool { return len(m.early) > 0 || m.pane().Typing() != nil }

// waitsForWorkspace reports whether a key's meaning depends on a pane, or on a key that is waiting.
func (m *model) waitsForWorkspace(key string) bool {
	if slices.Contains([]string{"ctrl+c", "ctrl+z", "f1"}, key) {
		return false
	}
	return m.typingAhead() || !slices.ContainsFunc(m.keys(), func(b views.Binding) bool { return b.When == nil && slices.Contains(b.Keys, key) })
}

// pressTyped takes text that the terminal collected as lines. It stops at any other key, such as an arrow.
func (m *model) pressTyped(typed string) {
	for _, r := range typed {
		switch {
		case r == '\n' || r == '\r':
			m.press("enter", "")
		case unicode.IsControl(r):
			return
		default:
			m.press(string(r), string(r))
		}
	}
}

// pressEarlyKeys presses those that were kept for the workspace.
func (m *model) pressEarlyKeys() {
	early, help := m.early, m.dialog
	m.early, m.dialog = nil, nil // they were not meant for the help, if f1 has opened that since
	for _, k := range early {
		m.press(k.key, k.text)
	}
	if m.dialog == nil {
		m.dialog = help
	}
}

func (m *model) mouse(e tea.MouseMsg) {
	if e.Action != tea.MouseActionPress || m.tooSmall() {
		return
	}
	wheel := map[tea.MouseButton]string{tea.MouseButtonWheelUp: "up", tea.MouseButtonWheelDown: "down"}[e.Button]
	switch {
	case wheel == "" && e.Button != tea.MouseButtonLeft:
	case m.dialog != nil && wheel != "":
		m.resolve(m.dialog.Press(wheel, ""))
	case m.dialog != nil:
		m.resolve(dialog.ClickAt(m.dialog, e.X, e.Y-1, m.w, m.h-2))
	case e.Y == 0 || e.Y == m.h-1:
		if key := buttonAt(m.buttons(e.Y), e.X); key != "" && wheel == "" {
			m.press(key, "")
		}
	case m.world.Open:
		switch box, x, y := m.screen(m.zoomed[m.tab]).Hit(e.X, e.Y-1); {
		case box == "":
		case wheel != "":
			m.tell(m.tab, views.Wheel{Box: box, Key: wheel})
		default:
			m.pane().SetFocus(box)
			m.tell(m.tab, views.Click{Box: box, X: x, Y: y})
		}
	}
}
