package beamtree

import (
	"strings"

	"ddro/views/theme"
)

// guides draws the lines that join rows. The way from the root to the cursor is heavy.
type guides struct {
	rows   []row
	parent []int // by row
	onPath []bool
	heavy  []int // by depth: the row on the way to the cursor
}

func (t *Tree) guides(cursor int) guides {
	rows := t.layout()
	g := guides{rows: rows, parent: make([]int, len(rows)), onPath: make([]bool, len(rows)), heavy: make([]int, rows[cursor].depth+1)}
	var above []int
	for i, r := range rows {
		above = append(above[:r.depth], i)
		if i > 0 {
			g.parent[i] = above[r.depth-1]
		}
	}
	for i := cursor; i > 0; i = g.parent[i] {
		g.onPath[i], g.heavy[rows[i].depth] = true, i
	}
	g.onPath[0] = true
	return g
}

// draw gives a row's guides in at most about w cells, leaving out the outermost if it must.
func (g guides) draw(i, indent, w int) string {
	cells := make([]string, g.rows[i].depth)
	for at := i; at > 0; at = g.parent[at] {
		r := g.rows[at]
		passes := g.onPath[g.parent[at]] && r.depth < len(g.heavy) && at < g.heavy[r.depth]
		joint, arm, style := "│", " ", theme.Faint
		switch own := at == i; {
		case own && g.onPath[at] && r.final:
			joint, arm, style = "┗", "━", theme.Accent
		case own && g.onPath[at]:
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
		if g.onPath[at] {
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
