package beamtree

import (
	"fmt"
	"math"
	"strings"

	"ddro/engine/search"
	"ddro/internal/table"
	"ddro/views/layout"
	"ddro/views/theme"
)

// columns are the widths of a row's parts.
type columns struct{ indent, label, bar, remark int }

// With less room than this, a chain's later tokens are left out rather than cut.
const leastTail = 8

// measure is given the width of the two figures and the spaces about them.
func measure(w, figures int) columns {
	c := columns{indent: 3, label: min(w*2/5, 56), bar: min(w/7, 28)}
	if w < 64 {
		c = columns{indent: 2, bar: max(w-34, 0) / 3}
		c.label = max(w-figures-c.bar-9, 6)
	}
	c.remark = w - c.label - figures - c.bar - 1
	return c
}

// Lines draws the tree, folded to fit, over a line that sums up the search or the replay's step.
// Its bars are in the run's ink.
func (t *Tree) Lines(w, h int, focused bool, ink theme.Style) []string {
	room := max(h-1, 1)
	if room != t.room {
		t.room, t.rows = room, nil
	}
	figures := 11
	if t.trace.Guided {
		figures = 13
	}
	rows, c := t.layout(), measure(w-2, figures)
	t.list.Index = t.at()
	connectors := t.connectors(t.list.Index)
	lines := t.list.Lines(w, room, len(rows), focused, func(i int) string {
		r := rows[i]
		joints := connectors.draw(i, c.indent, c.label/2)
		if layout.Width(joints+r.name)+min(layout.Width(r.tail), leastTail) > c.label {
			r.tail = ""
		}
		label := layout.Fit(joints+r.label(connectors.onPath[i]), c.label)
		if i == 0 {
			return label + theme.Dim.Paint(layout.Fit(t.headings(), figures)) + layout.Spaces(c.bar+1) + r.fitRemark(c.remark)
		}
		step, total, bar := theme.Dim, theme.Text, ink
		switch {
		case r.dropped():
			total, bar = theme.Dim, theme.Faint
		case r.gathered > 0:
			bar = theme.Dim
		case r.grade > 0:
			bar = theme.Good
		}
		return label + r.figures(step, total) + " " +
			layout.Fit(bar.Paint(layout.Bar(r.total, c.bar)), c.bar) + " " + r.fitRemark(c.remark)
	})
	lines = append(lines, make([]string, room-len(lines))...)
	status := t.summary(true)
	if layout.Width(status) > w {
		status = t.summary(false)
	}
	return append(lines, status)
}

// Progress says how far the replay has come, for a box's title.
func (t *Tree) Progress() string {
	if !t.replaying() {
		return count(t.trace.Steps, "step")
	}
	return layout.Gauge(float64(t.step)/float64(t.trace.Steps), 8, theme.Accent) +
		theme.Accent.Paint(fmt.Sprintf(" step %d of %d", t.step, t.trace.Steps))
}

// summary counts the fates, of the whole search or of the replay's step. It is the legend too.
func (t *Tree) summary(full bool) string {
	from := 1
	if t.replaying() {
		from = t.step
	}
	parts := t.savedSummary(from, t.step, full)
	for fate, n := range t.tally(from, t.step) {
		name, sign := search.Fate(fate).String(), signs[fate]
		if fate == int(search.Bounded) && !full {
			name = "cut"
		}
		if n > 0 && (fate != int(search.Kept) || full || t.replaying()) {
			parts = append(parts, sign.Paint(sign.Marker)+theme.Dim.Paint(" "+layout.Count(n)+" "+name))
		}
	}
	if t.gathers() && full {
		parts = append(parts, theme.Dim.Paint(gatherSign+" gathered by title"))
	}
	if t.replaying() && full && t.step <= len(t.trace.Cuts) && !math.IsInf(t.trace.Cuts[t.step-1].Keep, -1) {
		parts = append(parts, theme.Dim.Paint("the cut is at "+t.spellCut(t.trace.Cuts[t.step-1])))
	}
	return strings.Join(parts, "  ")
}

var signs = [...]theme.Ink{
	search.Kept:     {Style: theme.Accent, Marker: "→"},
	search.Pruned:   {Style: theme.Bad, Marker: "✗"},
	search.Finished: {Style: theme.Bold, Marker: "#"},
	search.Bounded:  {Style: theme.Warn, Marker: "⊣"},
}

func (r row) dropped() bool { return r.fate == search.Pruned || r.fate == search.Bounded }

func (r row) label(onPath bool) string {
	name, tail := table.Plain(r.name), theme.Dim.Paint(table.Plain(r.tail))
	switch {
	case r.chain == 0:
		return theme.Accent.Paint("● ") + theme.Dim.Paint(name)
	case r.grade > 0 && onPath:
		return theme.Good.Strong(name) + tail
	case r.grade > 0:
		return theme.Good.Paint(name) + tail
	case onPath:
		return theme.Bold.Paint(name) + tail
	case r.dropped():
		return theme.Dim.Paint(name) + tail
	}
	return name + tail
}

// Probability writes a probability in at most four cells.
func Probability(p float64) string {
	switch {
	case p >= 0.995:
		return "1.00"
	case p >= 0.0095:
		return fmt.Sprintf("%.2f", p)[1:]
	case p >= 0.00095:
		return fmt.Sprintf("%.3f", p)[1:]
	case p >= 1e-9:
		return strings.Replace(fmt.Sprintf("%.0e", p), "e-0", "e-", 1)
	case math.IsNaN(p):
		return "NaN"
	}
	return "<e-9"
}
