package app

import (
	"cmp"
	"fmt"
	"strings"

	"ddro/app/internal/dialog"
	"ddro/views/layout"
)

// The least terminal that the panes are drawn in. They are designed for 80 by 24 and more.
const minWidth, minHeight = 40, 10

func (m *model) tooSmall() bool { return m.w < minWidth || m.h < minHeight }

// View draws the whole screen.
func (m *model) View() string {
	if m.tooSmall() {
		lines := layout.Empty(m.w, m.h, fmt.Sprintf("%d×%d is too small.", m.w, m.h), "Make it 80×24, or `q` quits.")
		if m.dialog != nil {
			lines = m.dialog.Box(m.w, m.h-2).Draw(m.w, m.h)
		}
		lines = append(lines, make([]string, m.h)...)[:m.h]
		for i := range lines {
			lines[i] = layout.Fit(lines[i], m.w)
		}
		return strings.Join(lines, "\n")
	}
	body := m.body()
	if m.dialog != nil {
		dialog.Overlay(m.dialog, body, m.w)
	}
	return m.header() + "\n" + strings.Join(body, "\n") + "\n" + m.footer()
}

func (m *model) body() []string {
	if m.world.Open {
		return m.screen(m.zoomed[m.tab]).Lines(m.pane().Focus())
	}
	waiting := layout.Box{Title: tabs[m.tab].name, Draw: func(w, h int) []string {
		task := cmp.Or(m.opening.Task, "opening the workspace")
		hint := "`?` lists the keys, and `q` quits."
		if m.typingAhead() {
			hint = "What you type is kept until then. `ctrl+c` quits."
		}
		return layout.Loading(w, h, strings.ToUpper(task[:1])+task[1:], m.opening.Done, m.opening.Total, hint)
	}}
	return layout.Place(layout.Leaf(waiting), m.w, m.h-2, "").Lines("")
}
