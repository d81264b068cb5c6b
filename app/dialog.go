package app

import (
	"github.com/charmbracelet/x/ansi"

	"ddro/views/layout"
	"ddro/views/theme"
)

// dialog is a box over the pane, which has the keyboard and the mouse until it closes.
type dialog interface {
	// box returns it for lines of at most w cells. Its Size is the height that it would like,
	// and its Weight the width.
	box(m *model, w int) layout.Box
	press(m *model, key, text string)
	click(m *model, y int)
	verb() string // what enter does
}

// placeDialog centres the dialog over the pane.
func (m *model) placeDialog() layout.Placed {
	b := m.dialog.box(m, m.w-6)
	w, h := min(b.Weight+4, m.w-2), min(b.Size+2, m.h-2)
	return layout.Placed{Box: b, X: (m.w - w) / 2, Y: (m.h - 2 - h) * 2 / 5, W: w, H: h}
}

// overlay fades the pane's lines, and draws the dialog on them.
func (m *model) overlay(lines []string) {
	at := m.placeDialog()
	at.ID = "dialog"
	box := layout.Place(layout.Leaf(at.Box), at.W, at.H, "").Lines(at.ID)
	for y, line := range lines {
		line = ansi.Strip(line)
		if y < at.Y || y >= at.Y+at.H {
			lines[y] = theme.Faint.Paint(line)
			continue
		}
		room := m.w - at.X - at.W
		right := ansi.TruncateLeft(line, m.w-room+1, "")
		if layout.Width(right) >= room { // a wide character stood across the edge
			right = ansi.TruncateLeft(line, m.w-room+2, "")
		}
		left := layout.Fit(ansi.Truncate(line, at.X-1, ""), at.X)
		lines[y] = theme.Faint.Paint(left) + box[y-at.Y] + theme.Faint.Paint(layout.FitRight(right, room))
	}
}

func (m *model) clickDialog(x, y int) {
	if at := m.placeDialog(); x >= at.X && x < at.X+at.W && y > at.Y && y <= at.Y+at.H {
		m.dialog.click(m, y-at.Y-2)
	} else {
		m.dialog = nil
	}
}
