package beamtree

import (
	"fmt"
	"html"
	"io"
	"math"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ddro/engine/search"
	"ddro/internal/table"
)

// The drawing's measures, in pixels, and its colours, which are for a white page.
const (
	svgMargin = 28.0
	svgTop    = 84.0
	svgLine   = 26.0
	svgEdge   = 64.0
	svgLetter = 7.9 // the advance of a monospaced 13 px font
	svgRows   = 30
	svgLabel  = 44 // in letters

	inkText, inkFaint, inkKept, inkRelevant, inkPruned = "#1f2430", "#767d8c", "#4f6bed", "#1a8a55", "#d1495b"
)

// A figure is a row's place in the drawing.
type figure struct {
	row
	parent     int
	x, y, wide float64
	label      string
}

// WriteSVG draws the tree from left to right, each edge as thick as its branch is likely. It keeps the
// reader's folds, but not those that a small screen forced.
func (t *Tree) WriteSVG(w io.Writer, title, subtitle string) error {
	page := *t
	page.room, page.rows = max(t.room, svgRows), nil
	figures, lines := page.arrange()
	var edges, nodes strings.Builder
	width := svgMargin + max(1.3*letters(title), letters(subtitle+"   "+ansi.Strip(t.summary(true))), letters(t.svgLegend()))
	for _, f := range figures {
		ink, dash := f.ink()
		if f.parent >= 0 {
			from := figures[f.parent]
			x := from.x + from.wide
			fmt.Fprintf(&edges, `<path d="M%.1f %.1fC%.1f %.1f %.1f %.1f %.1f %.1f" stroke="%s" stroke-width="%.1f"%s/>`+"\n",
				x, from.y, (x+f.x)/2, from.y, (x+f.x)/2, f.y, f.x, f.y, ink, 1+11*math.Sqrt(f.total), dash)
		}
		fmt.Fprintf(&nodes, `<rect x="%.1f" y="%.1f" width="%.1f" height="20" rx="10" fill="%s" stroke="%s"%s/>`+"\n", f.x, f.y-10, f.wide, f.paper(), ink, dash)
		fmt.Fprintf(&nodes, `<text x="%.1f" y="%.1f" fill="%s">%s <tspan fill="%s">%s</tspan><tspan fill="%s">%s</tspan></text>`+"\n",
			f.x+10, f.y+4.5, inkText, markup(f.label), ink, markup(f.figure()), inkFaint, f.others())
		end := f.x + f.wide
		if f.shown == 0 {
			note := ansi.Truncate(ansi.Strip(f.remark(long)), 2*svgLabel, "…")
			fmt.Fprintf(&nodes, `<text x="%.1f" y="%.1f" fill="%s">%s</text>`+"\n", end+8, f.y+4.5, ink, markup(note))
			end += 8 + letters(note)
		}
		width = max(width, end)
	}
	height := svgTop + float64(lines)*svgLine + 2*svgMargin
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0[1]f" height="%.0[2]f" viewBox="0 0 %.0[1]f %.0[2]f" font-family="ui-monospace, Menlo, 'DejaVu Sans Mono', monospace" font-size="13">
<title>%[3]s</title>
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="%.0[4]f" y="36" font-size="16" font-weight="bold" fill="%[5]s">%[3]s</text>
<text x="%.0[4]f" y="56" fill="%[6]s">%[7]s</text>
<g fill="none" stroke-opacity="0.45">
%[8]s</g>
%[9]s<text x="%.0[4]f" y="%.0[10]f" fill="%[6]s">%[11]s</text>
</svg>
`, width+svgMargin, height, markup(title), svgMargin, inkText, inkFaint, markup(subtitle+" · "+ansi.Strip(t.summary(true))),
		edges.String(), nodes.String(), height-svgMargin, t.svgLegend())
	return err
}

func (t *Tree) svgLegend() string {
	signs := " · +n branches not drawn · # rank · ✓ relevant · ✗ pruned · ⊣ cut by bound"
	if t.gathers() {
		signs += " · " + gatherSign + " a sum over one title, not a step of the model's"
	}
	if t.trace.Guided {
		return "Figures are the model's and the guide's share, in nats · ★ saved by the guide" + signs
	}
	return "Figures are a prefix's probability" + signs
}

// arrange gives each tip a line, and puts each parent level with the middle of its children.
func (t *Tree) arrange() (figures []figure, lines int) {
	rows := t.layout()
	var place func(parent int, x float64) float64
	place = func(parent int, x float64) float64 {
		at := len(figures)
		r := rows[at]
		label := ansi.Truncate(table.Plain(r.name+r.tail), svgLabel, "…")
		wide := letters(label+" "+r.figure()+r.others()) + 20
		figures = append(figures, figure{row: r, parent: parent, x: x, wide: wide, label: label})
		first, last := svgTop+(float64(lines)+0.5)*svgLine, 0.0
		if r.shown == 0 {
			lines, last = lines+1, first
		}
		for i := range r.shown {
			last = place(at, x+wide+svgEdge)
			if i == 0 {
				first = last
			}
		}
		figures[at].y = (first + last) / 2
		return figures[at].y
	}
	place(-1, svgMargin)
	return figures, lines
}

// others counts the children that are not drawn, of a branch that has some that are.
func (r row) others() string {
	if r.shown == 0 || r.more+r.hidden == 0 {
		return ""
	}
	return fmt.Sprintf(" +%d", r.more+r.hidden)
}

func (f figure) paper() string {
	if f.grade > 0 && f.parent >= 0 {
		return "#dcf5e7"
	}
	return "#fff"
}

func (f figure) ink() (colour, dash string) {
	const dashed = ` stroke-dasharray="4 3"`
	switch {
	case f.fate == search.Pruned:
		return inkPruned, dashed
	case f.fate == search.Bounded:
		return inkFaint, dashed
	case f.grade > 0 && f.parent >= 0:
		return inkRelevant, ""
	}
	return inkKept, ""
}

func letters(text string) float64 { return svgLetter * float64(ansi.StringWidth(text)) }

// markup makes text safe in XML, which has no place for the last two code points of the first plane either.
func markup(text string) string {
	return html.EscapeString(strings.NewReplacer("\ufffe", "\ufffd", "\uffff", "\ufffd").Replace(table.Plain(text)))
}
