package layout

import (
	"fmt"
	"strings"

	"ddro/views/theme"
)

// MoveKeys are the keys that Cursor.Move and Scroll.Move know.
var MoveKeys = []string{"j", "k", "down", "up", "g", "G", "home", "end", "pgdown", "pgup", "ctrl+d", "ctrl+u"}

func moved(at int, key string, page, last int) int {
	switch key {
	case "j", "down":
		at++
	case "k", "up":
		at--
	case "g", "home":
		at = 0
	case "G", "end":
		at = last
	case "pgdown":
		at += max(page, 1)
	case "pgup":
		at -= max(page, 1)
	case "ctrl+d":
		at += max(page/2, 1)
	case "ctrl+u":
		at -= max(page/2, 1)
	}
	return max(min(at, last), 0)
}

// Cursor is the chosen row of a scrolling list. Its zero value is at the top.
type Cursor struct {
	Index       int
	top, height int
}

// Move obeys one of MoveKeys in a list of n rows, and reports whether the cursor moved.
func (c *Cursor) Move(key string, n int) bool {
	before := c.Index
	c.Index = moved(c.Index, key, c.height, n-1)
	return c.Index != before
}

// Click chooses the row drawn at line y of the list, and reports whether there is one.
func (c *Cursor) Click(y, n int) bool {
	if y < 0 || y >= c.height || c.top+y >= n {
		return false
	}
	c.Index = c.top + y
	return true
}

// Position says where the cursor is, as "3 of 200".
func (c *Cursor) Position(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%s of %s", Count(min(c.Index+1, n)), Count(n))
}

// Lines draws the visible ones of n rows. The cursor takes two cells, so a row has w−2.
func (c *Cursor) Lines(w, h, n int, focused bool, row func(i int) string) []string {
	c.Index = max(min(c.Index, n-1), 0)
	c.height = max(h, 0)
	margin := min(2, max(h-1, 0)/2)
	c.top = max(min(max(min(c.top, c.Index-margin), c.Index+margin-h+1), n-h), 0)
	lines := make([]string, 0, c.height)
	for i := c.top; i < min(n, c.top+h); i++ {
		switch {
		case i != c.Index:
			lines = append(lines, "  "+row(i))
		case focused:
			lines = append(lines, theme.Selected(Fit(theme.Key.Paint("▸ ")+row(i), w)))
		default:
			lines = append(lines, theme.Dim.Paint("▹ ")+row(i))
		}
	}
	return lines
}

// Scroll is the place in a text that is longer than its box.
type Scroll struct{ Top, height, last int }

// Move obeys one of MoveKeys.
func (s *Scroll) Move(key string) { s.Top = moved(s.Top, key, s.height, s.last) }

// Lines returns the h lines in view.
func (s *Scroll) Lines(lines []string, h int) []string {
	s.height, s.last = max(h, 0), max(len(lines)-max(h, 0), 0)
	s.Top = min(s.Top, s.last)
	return lines[s.Top:min(s.Top+s.height, len(lines))]
}

// Marked is Lines with a count, in the last of them, of the lines below.
func (s *Scroll) Marked(lines []string, w, h int) []string {
	shown := s.Lines(lines, h)
	if more := s.last - s.Top; more > 0 && h > 0 {
		shown[h-1] = Spread(shown[h-1], theme.Dim.Paint(fmt.Sprintf("↓%d", more)), w)
	}
	return shown
}

// Column is one column of a Table.
type Column struct {
	Title string
	Width int  // its least width, if it is Flex
	Flex  bool // it shares the room that is left over
	Right bool // as numbers are
	Spare int  // where room is short, the columns with the highest Spare go first; 0 stays
}

// Table is columns fitted to a width.
type Table struct {
	columns []Column
	widths  []int // negative for a column that had to go
}

// NewTable fits columns, two cells apart, into w cells.
func NewTable(w int, columns ...Column) Table {
	t := Table{columns, make([]int, len(columns))}
	room, flexible := w+2, 0
	for i, c := range columns {
		t.widths[i] = max(c.Width, Width(c.Title))
		room -= t.widths[i] + 2
	}
	for room < 0 {
		drop := -1
		for i, c := range columns {
			if t.widths[i] >= 0 && c.Spare > 0 && (drop < 0 || c.Spare >= columns[drop].Spare) {
				drop = i
			}
		}
		if drop < 0 {
			break
		}
		room += t.widths[drop] + 2
		t.widths[drop] = -1
	}
	for i, c := range columns {
		if c.Flex && t.widths[i] >= 0 {
			flexible++
		}
	}
	for i, c := range columns {
		if c.Flex && t.widths[i] >= 0 {
			extra := room / flexible
			t.widths[i] = max(t.widths[i]+extra, 0)
			room, flexible = room-extra, flexible-1
		}
	}
	return t
}

// Width returns the width that column i was given, or 0 if it had to go.
func (t Table) Width(i int) int { return max(t.widths[i], 0) }

// Header returns the titles. Above Cursor.Lines, put two spaces before it.
func (t Table) Header() string {
	titles := make([]string, len(t.columns))
	for i, c := range t.columns {
		titles[i] = c.Title
	}
	return theme.Dim.Paint(t.Row(titles...))
}

// Row aligns cells, which may be painted, under the columns.
func (t Table) Row(cells ...string) string {
	shown := make([]string, 0, len(cells))
	for i, cell := range cells[:min(len(cells), len(t.columns))] {
		switch {
		case t.widths[i] < 0:
		case t.columns[i].Right:
			shown = append(shown, FitRight(cell, t.widths[i]))
		default:
			shown = append(shown, Fit(cell, t.widths[i]))
		}
	}
	return strings.Join(shown, "  ")
}
