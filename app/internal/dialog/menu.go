package dialog

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ddro/views"
	"ddro/views/layout"
	"ddro/views/theme"
)

type menu struct {
	views.Menu
	filter layout.Input
	shown  []views.Item
	cursor layout.Cursor
	above  int // lines above the items
	width  int
}

// Menu returns the dialog for a views.Menu.
func Menu(asked views.Menu) Dialog {
	d := &menu{Menu: asked, shown: asked.Items, cursor: layout.Cursor{Index: asked.Index}}
	d.filter.Placeholder = "type to filter"
	d.width = max(min(layout.Width(d.Text), 68), layout.Width(d.Title)+4, 32)
	for _, item := range d.Items {
		d.width = max(d.width, min(layout.Width(item.Label)+layout.Width(item.Aside)+8, 110))
	}
	return d
}

func (d *menu) Verb() string { return "choose" }

func (d *menu) Box(w, h int) layout.Box {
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
	if d.Filter || box.Size+2 > h {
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

func (d *menu) Press(key, text string) Result {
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
		return d.choose(hot)
	case key == "enter" && len(d.shown) > 0:
		return d.choose(max(min(d.cursor.Index, len(d.shown)-1), 0))
	case key == "esc" || key == "q" || key == "ctrl+c" || key == "enter" && !d.Filter:
		return Result{Closed: true}
	default:
		d.cursor.Move(key, len(d.shown))
	}
	return Result{}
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

func (d *menu) Click(y int) Result {
	if !d.cursor.Click(y-d.above, len(d.shown)) {
		return Result{}
	}
	return d.choose(d.cursor.Index)
}

func (d *menu) choose(i int) Result { return Result{Closed: true, Chosen: d.shown[i].Do} }
