package app

import (
	"slices"

	"ddro/views"
	"ddro/views/layout"
	"ddro/views/theme"
)

// help is the dialog that lists the keys: those in force first, then the pane's others, dimmed.
type help struct{ scroll layout.Scroll }

const helpWidth = 88

func (d *help) verb() string { return "close" }

func (d *help) box(m *model, w int) layout.Box {
	var now, others []views.Binding
	for _, b := range m.pane().Keys() {
		if m.world.Open && b.Applies(m.pane().Focus()) {
			now = append(now, b)
		} else {
			others = append(others, b)
		}
	}
	w = min(w, helpWidth)
	column := 0
	for _, b := range slices.Concat(now, others, m.keys()) {
		column = min(max(column, layout.Width(b.Shown())+2), w/2)
	}
	var lines []string
	section := func(title string, bindings []views.Binding, key, text theme.Style) {
		if len(bindings) > 0 {
			lines = append(lines, "", theme.Bold.Paint(title))
		}
		for _, b := range bindings {
			shown := key.Paint(b.Shown())
			for _, line := range layout.Wrap(b.Help, w-column) {
				lines, shown = append(lines, layout.Fit(shown, column)+text.Paint(line)), ""
			}
		}
	}
	section("Here", now, theme.Key, theme.Text)
	section("In every pane", m.keys(), theme.Key, theme.Text)
	section("In another box, or at another time", others, theme.Dim, theme.Dim)
	lines = lines[1:]

	box := layout.Box{Title: "Keys", Right: tabs[m.tab].name, Size: len(lines), Weight: w}
	if len(lines)-d.scroll.Top > m.h-4 {
		box.Bottom = "↓ more"
	}
	box.Draw = func(_, h int) []string { return d.scroll.Lines(lines, h) }
	return box
}

func (d *help) press(m *model, key, _ string) {
	if slices.Contains(layout.MoveKeys, key) {
		d.scroll.Move(key)
	} else {
		m.dialog = nil
	}
}

func (d *help) click(m *model, _ int) { m.dialog = nil }
