// Package dialog holds the boxes that open over a pane: a menu, and the list of keys.
package dialog

import (
	"github.com/charmbracelet/x/ansi"

	"ddro/views"
	"ddro/views/layout"
	"ddro/views/theme"
)

// Dialog is a box over the pane, which has the keyboard and the mouse until it closes.
type Dialog interface {
	// Box returns it for lines of at most w cells, over a pane of h lines. The box's Size is the
	// height that it would like, and its Weight the width.
	Box(w, h int) layout.Box
	// Press takes a key, and the text that the key types, if any.
	Press(key, text string) Result
	// Click takes a click on a line inside the box.
	Click(y int) Result
	// Verb says what enter does.
	Verb() string
}

// Result is what came of a key or a click.
type Result struct {
	Closed bool
	Chosen func() views.Intent // the Do of the item that was chosen, if any
}

// place centres a dialog over a pane of w by h cells.
func place(d Dialog, w, h int) layout.Placed {
	b := d.Box(w-6, h)
	width, height := min(b.Weight+4, w-2), min(b.Size+2, h)
	return layout.Placed{Box: b, X: (w - width) / 2, Y: (h - height) * 2 / 5, W: width, H: height}
}

// Overlay fades a pane's lines, which are w cells wide, and draws the dialog on them.
func Overlay(d Dialog, lines []string, w int) {
	at := place(d, w, len(lines))
	at.ID = "dialog"
	box := layout.Place(layout.Leaf(at.Box), at.W, at.H, "").Lines(at.ID)
	for y, line := range lines {
		line = ansi.Strip(line)
		if y < at.Y || y >= at.Y+at.H {
			lines[y] = theme.Faint.Paint(line)
			continue
		}
		room := w - at.X - at.W
		right := ansi.TruncateLeft(line, w-room+1, "")
		if layout.Width(right) >= room { // a wide character stood across the edge
			right = ansi.TruncateLeft(line, w-room+2, "")
		}
		left := layout.Fit(ansi.Truncate(line, at.X-1, ""), at.X)
		lines[y] = theme.Faint.Paint(left) + box[y-at.Y] + theme.Faint.Paint(layout.FitRight(right, room))
	}
}

// ClickAt takes a click at x, y in a pane of w by h cells. One outside the dialog closes it.
func ClickAt(d Dialog, x, y, w, h int) Result {
	at := place(d, w, h)
	if x < at.X || x >= at.X+at.W || y < at.Y || y >= at.Y+at.H {
		return Result{Closed: true}
	}
	return d.Click(y - at.Y - 1)
}
