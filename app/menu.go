package app

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ddro/views"
	"ddro/views/layout"
	"ddro/views/theme"
)

// menu is the dialog of a views.Menu.
type menu struct {
	views.Menu
	pane   int // that asked for it
	filter layout.Input
	shown  []views.Item
	cursor layout.Cursor
	above  int // lines above the items
	width  int
}

func newMenu(pane int, asked views.Menu) *menu {
	d := &menu{Menu: asked, pane: pane, shown: asked.Items, cursor: layout.Cursor{Index: asked.Index}}
	d.filter.Placeholder = "type to filter"
	d.width = max(min(layout.Width(d.Text), 68), layout.Width(d.Title)+4, 32)
	for _, item := range d.Items {
		d.width = max(d.width, min(layout.Width(item.Label)+layout.Width(item.Aside)+8, 110))
	}
	return d
}

func (d *menu) verb() string { return "choose" }

func (d *menu) box(_ *model, w int) layout.Box {
	w = min(w, d.width)
	var head []string
	if d.Text != "" {
		head = layout.Wrap(d.Text, w)
	}
	if d.Filter {
		head = append(head, d.filter.Line(w, true))
	}
	if len(head) > 0 && len(d.Items) > 0 {
		head = append(head, "")
	}
	box := layout.Box{Title: d.Title, Size: len(head) + len(d.Items), Weight: w}
	if d.Filter {
		box.Bottom = d.cursor.Position(len(d.shown))
	}
	keyed := slices.ContainsFunc(d.Items, func(item views.Item) bool { return item.Key != "" })
	box.Draw = func(w, h int) []string {
		head = head[:max(min(len(head), h-min(len(d.Items), 3)), 0)]
		d.above = len(head)
		if len(d.shown) == 0 && d.Filter {
			return append(head, theme.Dim.Paint("Nothing matches; backspace widens."))
		}
		return append(head, d.cursor.Lines(w, h-len(head), len(d.shown), true, func(i int) string {
			item, key := d.shown[i], ""
			if keyed {
				key = layout.Fit(theme.Key.Paint(item.Key), 3)
			}
			if !strings.Contains(item.Aside, "\x1b") {
				item.Aside = theme.Dim.Paint(item.Aside)
			}
			return layout.Spread(key+item.Label, layout.Cut(item.Aside, max(w/2, w-layout.Width(key+item.Label)-4)), w-2)
		})...)
	}
	return box
}

func (d *menu) press(m *model, key, text string) {
	if key == "ctrl+c" && d.Title == "Quit" {
		key = "q"
	}
	hot := slices.IndexFunc(d.shown, func(item views.Item) bool { return item.Key == key })
	switch {
	case d.Filter && text != "":
		d.filter.Insert(text)
		d.narrow()
	case d.Filter && d.filter.Edit(key):
		d.narrow()
	case hot >= 0:
		d.choose(m, hot)
	case key == "enter" && len(d.shown) > 0:
		d.choose(m, max(min(d.cursor.Index, len(d.shown)-1), 0))
	case key == "esc" || key == "q" || key == "ctrl+c" || key == "enter" && !d.Filter:
		m.dialog = nil
	default:
		d.cursor.Move(key, len(d.shown))
	}
}

// narrow keeps the items that hold every word of the filter.
func (d *menu) narrow() {
	words := strings.Fields(strings.ToLower(d.filter.Value()))
	d.cursor.Index = 0
	d.shown = slices.DeleteFunc(slices.Clone(d.Items), func(item views.Item) bool {
		text := strings.ToLower(ansi.Strip(item.Label + " " + item.Aside))
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
}

func (d *menu) click(m *model, y int) {
	if d.cursor.Click(y-d.above, len(d.shown)) {
		d.choose(m, d.cursor.Index)
	}
}

func (d *menu) choose(m *model, i int) {
	m.dialog = nil
	m.carryOut(d.pane, d.shown[i].Do())
}
