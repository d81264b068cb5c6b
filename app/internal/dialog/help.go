package dialog

import (
	"slices"

	"ddro/views"
	"ddro/views/layout"
	"ddro/views/theme"
)

// KeyGroups are the bindings that the help lists.
type KeyGroups struct {
	Here   []views.Binding // the pane's that are in force
	Global []views.Binding
	Others []views.Binding // the pane's others, which are dimmed
}

type help struct {
	pane   string
	keys   func() KeyGroups
	scroll layout.Scroll
}

// Help returns the dialog that lists a pane's keys. It asks for them at every frame, since those in force may change.
func Help(pane string, keys func() KeyGroups) Dialog { return &help{pane: pane, keys: keys} }

const helpWidth = 88

func (d *help) Verb() string { return "close" }

func (d *help) Box(w, h int) layout.Box {
	keys := d.keys()
	w = min(w, helpWidth)
	column := 0
	for _, b := range slices.Concat(keys.Here, keys.Others, keys.Global) {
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
	section("Here", keys.Here, theme.Key, theme.Text)
	section("In every pane", keys.Global, theme.Key, theme.Text)
	section("In another box, or at another time", keys.Others, theme.Dim, theme.Dim)
	lines = lines[1:]

	box := layout.Box{Title: "Keys", Right: d.pane, Size: len(lines), Weight: w}
	if len(lines)-d.scroll.Top > h-2 {
		box.Bottom = "↓ more"
	}
	box.Draw = func(_, h int) []string { return d.scroll.Lines(lines, h) }
	return box
}

func (d *help) Press(key, _ string) Result {
	if !slices.Contains(layout.MoveKeys, key) {
		return Result{Closed: true}
	}
	d.scroll.Move(key)
	return Result{}
}

func (d *help) Click(int) Result { return Result{Closed: true} }
