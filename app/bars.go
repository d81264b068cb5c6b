package app

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"ddro/app/internal/lane"
	"ddro/engine/config"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/layout"
	"ddro/views/theme"
)

// button is a stretch of the header or the footer. A click on it presses its key, if it has one.
type button struct{ text, key string }

func joined(buttons []button) string {
	var line strings.Builder
	for _, b := range buttons {
		line.WriteString(b.text)
	}
	return line.String()
}

func buttonAt(buttons []button, x int) string {
	for _, b := range buttons {
		x -= layout.Width(b.text)
		if x < 0 {
			return b.key
		}
	}
	return ""
}

func (m *model) buttons(y int) []button {
	if y == 0 {
		return m.tabButtons()
	}
	return m.hints()
}

func (m *model) tabButtons() []button {
	buttons := []button{{text: " " + theme.Bold.Paint("ddro") + " "}}
	for i, t := range tabs {
		digit := strconv.Itoa(i + 1)
		text := " " + theme.Dim.Paint(digit) + " " + t.name + " "
		if i == m.tab {
			text = theme.Key.Paint(theme.Reverse(" " + digit + " " + t.name + " "))
		} else if m.w < 60 {
			text = " " + digit + " "
		}
		buttons = append(buttons, button{text, "alt+" + digit})
	}
	return buttons
}

// header shows the tabs and, as far as there is room, the run in training and the workspace.
func (m *model) header() string {
	left := joined(m.tabButtons())
	if !m.world.Open {
		return layout.Fit(left, m.w)
	}
	name := table.Plain(m.world.Config.Preset)
	var flags []string // warnings that apply to the figures in every pane
	demo := name == config.DemoPreset
	if demo && !m.world.Config.Model.FromContent() { // only an earlier release's demo
		flags = append(flags, "SFT stopped early")
	}
	if !demo && m.backend != nil {
		name = table.Plain(filepath.Base(m.workspace.Dir()))
	}
	if m.backend != nil && m.workspace.Corpus().Report().Pseudo {
		flags = append(flags, "pseudo-queries")
	}
	facts := slices.Concat([]string{name}, flags, []string{strings.ToUpper(m.world.Config.Docid.Kind), m.world.Hardware})
	var choices []string
	for n := len(facts); n > 0; n-- {
		choices = append(choices, theme.Dim.Paint(strings.Join(facts[:n], " · ")))
	}
	if r, ok := m.world.Training(); ok {
		tag := r.Ink.Tag(table.Plain(r.Label)) + " "
		progress := tag + r.Gauge(10) + " " + r.Status()
		for i := range choices {
			choices[i] = progress + "   " + choices[i]
		}
		choices = append(choices, progress, tag+r.Status(), tag+r.Gauge(6))
	}
	for _, right := range choices {
		if layout.Width(left)+layout.Width(right)+2 <= m.w {
			return layout.Spread(left, right+" ", m.w)
		}
	}
	return layout.Fit(left, m.w)
}

// hints returns the keys worth knowing just now: as many of the pane's as fit, and the help's.
func (m *model) hints() []button {
	hint := func(shown, word, key string) button {
		return button{" " + theme.Key.Paint(shown) + " " + theme.Dim.Paint(word) + " ", key}
	}
	if m.dialog != nil {
		return []button{hint("↑ ↓", "move", ""), hint("enter", m.dialog.Verb(), ""), hint("esc", "close", "")}
	}
	last := []button{hint("?", "help", "f1"), hint("q", "quit", "ctrl+c")}
	if !m.world.Open && m.typingAhead() {
		return []button{hint("f1", "help", "f1"), hint("ctrl+c", "quit", "ctrl+c")}
	}
	if !m.world.Open {
		return last
	}
	typed := func(key string) bool {
		in := m.pane().Typing()
		return in != nil && utf8.RuneCountInString(key) == 1 && !in.Leaves(key)
	}
	if typed("?") {
		last[0] = hint("f1", "help", "f1")
	}
	if typed("q") {
		last = last[:1]
	}
	var buttons []button
	var taken []string
	room := m.w - layout.Width(joined(last))
	for _, b := range append(m.pane().Keys(), m.keys()...) {
		key := b.Keys[0]
		if !b.Applies(m.pane().Focus()) || slices.Contains(taken, key) || typed(key) {
			continue
		}
		taken = append(taken, b.Keys...)
		if next := hint(b.Shown(), b.Hint, key); b.Hint != "" && layout.Width(next.text) <= room {
			buttons, room = append(buttons, next), room-layout.Width(next.text)
		}
	}
	return slices.Concat(buttons, []button{{text: layout.Spaces(room)}}, last)
}

func (m *model) footer() string {
	line := joined(m.hints())
	if text := table.Plain(m.notice.Text); m.notice.Failed {
		line = theme.Bad.Paint(" ✗ " + text)
	} else if text != "" {
		line = " " + text
	}
	return layout.Fit(line, m.w)
}

// say shows a line in the footer until the next key or, unless it is a failure, for a few seconds.
// What does not fit there is shown in a dialog.
func (m *model) say(s views.Say) {
	footer := lane.Of(-1, views.After{}) // a timer that belongs to no pane
	m.lanes.Cancel(footer)
	switch {
	case s.Failed && m.dialog == nil && layout.Width(s.Text)+3 > m.w:
		m.showMenu(m.tab, views.Menu{Title: "That did not work", Text: table.Plain(s.Text)})
	case s.Failed:
		m.notice = s
	default:
		m.notice = s
		m.lanes.After(footer, 6*time.Second, func() { m.notice = views.Say{} })
	}
}
