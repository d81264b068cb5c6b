package beamtree

import (
	"strings"

	"ddro/views/theme"
)

// connectors draws the lines that join rows. The way from the root to the cursor is heavy.
type connectors struct {
	rows   []row
	parent []int // by row
	onPath []bool
	heavy  []int // by depth: the row on the way to the cursor
}

func (t *Tree) connectors(cursor int) connectors {
	rows := t.layout()
	c := connectors{rows: rows, parent: make([]int, len(rows)), onPath: make([]bool, len(rows)), heavy: make([]int, rows[cursor].depth+1)}
	var above []int
	for i, r := range rows {
		above = append(above[:r.depth], i)
		if i > 0 {
			c.parent[i] = above[r.depth-1]
		}
	}
	for i := cursor; i > 0; i = c.parent[i] {
		c.onPath[i], c.heavy[rows[i].depth] = true, i
	}
	c.onPath[0] = true
	return c
}

// draw gives a row's connectors in at most about w cells, leaving out the outermost if it must.
func (c connectors) draw(i, indent, w int) string {
	cells := make([]string, c.rows[i].depth)
	for at := i; at > 0; at = c.parent[at] {
		r := c.rows[at]
		passes := c.onPath[c.parent[at]] && r.depth < len(c.heavy) && at < c.heavy[r.depth]
		joint, arm, style := "│", " ", theme.Faint
		switch own := at == i; {
		case own && c.onPath[at] && r.final:
			joint, arm, style = "┗", "━", theme.Accent
		case own && c.onPath[at]:
			joint, arm, style = "┡", "━", theme.Accent
		case own && passes:
			joint, arm, style = "┠", "─", theme.Accent
		case own && r.final:
			joint, arm = "╰", "─"
		case own:
			joint, arm = "├", "─"
		case passes:
			joint, style = "┃", theme.Accent
		case r.final:
			joint = " "
		}
		armStyle := theme.Faint
		if c.onPath[at] {
			armStyle = style
		} else if arm == "─" && r.dropped() {
			arm = "╌"
		}
		cells[r.depth-1] = style.Paint(joint) + armStyle.Paint(strings.Repeat(arm, indent-2)) + " "
	}
	if fit := max(w/indent, 2); len(cells) > fit {
		return theme.Faint.Paint("…") + strings.Join(cells[len(cells)-fit:], "")
	}
	return strings.Join(cells, "")
}
