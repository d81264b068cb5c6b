package pick

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/beamtree"
	"ddro/views/layout"
	"ddro/views/theme"
)

// Row is a line of a ranking: a result, or, with no rank, a document that was not returned.
type Row struct {
	search.Result
	Grade int
}

// rows lists the results, and beneath them the relevant documents that were missed.
func rows(c *Collection, answer search.Answer, q Judged) []Row {
	var found, missed []Row
	for _, result := range answer.Results {
		found = append(found, Row{result, q.Grade(result.Index)})
	}
	for _, j := range q.Judgments {
		if j.Grade > 0 && len(found) > 0 && answer.Rank(j.Doc) == 0 {
			missed = append(missed, c.row(j.Doc, j.Grade))
		}
	}
	slices.SortStableFunc(missed, func(a, b Row) int { return b.Grade - a.Grade })
	return append(found, missed...)
}

func (c *Collection) row(doc, grade int) Row {
	return Row{search.Result{Index: doc, Doc: c.ID(doc), Title: c.Title(doc)}, grade}
}

// Name gives the document's title, or its id if it has none, safe to print.
func (r Row) Name() string { return table.Plain(cmp.Or(strings.TrimSpace(r.Title), r.Doc)) }

// Chosen gives the row under the cursor, if it stands for a document of the corpus.
func (l *Lookup) Chosen() (Row, bool) {
	if l.Cursor.Index >= len(l.Rows) {
		return Row{}, false
	}
	return l.Rows[l.Cursor.Index], l.Rows[l.Cursor.Index].Index >= 0
}

// Relevant gives the first row of a document that has the query's best grade.
func (l *Lookup) Relevant() (Row, bool) {
	top := l.Query.Top()
	for _, r := range l.Rows {
		if r.Grade == top && top > 0 {
			return r, true
		}
	}
	return Row{}, false
}

// Choose puts the cursor on a document. One that is neither a result nor relevant takes the last row.
func (l *Lookup) Choose(c *Collection, doc int) {
	l.Rows = slices.DeleteFunc(l.Rows, func(r Row) bool { return r.Rank == 0 && r.Grade == 0 })
	if l.Cursor.Index = slices.IndexFunc(l.Rows, func(r Row) bool { return r.Index == doc }); l.Cursor.Index < 0 {
		if l.Cursor.Index = len(l.Rows); len(l.Rows) > 0 {
			l.Rows = append(l.Rows, c.row(doc, 0))
		}
	}
}

// Point takes the tree's cursor to the chosen document.
func (l *Lookup) Point() {
	if r, ok := l.Chosen(); ok && l.Tree != nil {
		l.Tree.Point(r.Index)
	}
}

// Outcome says where the best relevant document stands, for a box's title.
func (l *Lookup) Outcome() string {
	switch r, ok := l.Relevant(); {
	case !ok:
		return ""
	case r.Rank == 0:
		return theme.Bad.Paint("✗ missed")
	default:
		return theme.Good.Paint(fmt.Sprintf("✓ at rank %d", r.Rank))
	}
}

// Lines draws the ranking, or says why there is none. Aside, if any, gives three cells for each row.
func (l *Lookup) Lines(w, h int, world *views.World, focused bool, aside func(Row) string) []string {
	if len(l.Rows) == 0 {
		return l.nothing(w, h, world)
	}
	columns := []layout.Column{{Width: 4}, {Width: 3}, {Width: 12, Flex: true}, {Width: min(max((w-22)/3, 4), 24), Spare: 1}, {Width: 4, Right: true}, {Width: 6, Right: true, Spare: 2}}
	if l.Tree == nil {
		columns = append(columns[:4], layout.Column{Width: 6, Right: true})
	} else if w < 48 {
		columns = columns[:5]
	}
	if aside == nil {
		columns = slices.Delete(columns, 1, 2)
	}
	t, ink, top := layout.NewTable(w-2, columns...), world.Ink(l.Shown.System).Style, l.Query.Top()
	barWidth := t.Width(slices.IndexFunc(columns, func(c layout.Column) bool { return c.Spare == 1 }))
	return l.Cursor.Lines(w, h, len(l.Rows), focused, func(i int) string {
		r := l.Rows[i]
		mark, name, bar := theme.Good.Paint(beamtree.Mark(r.Grade, top)), r.Name(), ink
		if r.Grade > 0 {
			name, bar = theme.Good.Paint(name), theme.Good
		}
		cells := []string{theme.Dim.Paint(fmt.Sprintf("%2d ", r.Rank)) + mark}
		if aside != nil {
			cells = append(cells, aside(r))
		}
		switch p := math.Exp(r.LogProb); {
		case r.Rank == 0:
			cells[0] = theme.Bad.Paint(" ✗ ") + mark
			note := theme.Bad.Paint("missed")
			if r.Grade == 0 {
				cells[0], note = theme.Dim.Paint(" –"), theme.Dim.Paint("picked")
			}
			return layout.Spread(t.Row(append(cells, name)...), note, w-2)
		case l.Tree != nil:
			return t.Row(append(cells, name, bar.Paint(layout.Bar(p, barWidth)), beamtree.Probability(p), theme.Dim.Paint(Nats(r.LogProb)))...)
		}
		return t.Row(append(cells, name, bar.Paint(layout.Bar(l.share(r), barWidth)), Nats(r.Score))...)
	})
}

// share is the length of a bar for a score that is no probability: against the best, if all are positive.
func (l *Lookup) share(r Row) float64 {
	if results := l.Answer.Results; results[len(results)-1].Score > 0 {
		return r.Score / results[0].Score
	}
	return 0
}

func (l *Lookup) nothing(w, h int, world *views.World) []string {
	r, _ := world.Find(l.asked.System)
	switch {
	case !l.asked.Saved:
		return Awaited(w, h, world, l.asked.System)
	case l.busy:
		return layout.Loading(w, h, "Searching", 0, 0, "")
	case l.cancelled:
		return layout.Empty(w, h, "The search was cancelled.", "`enter` in the query box tries again.")
	case l.Err != nil && r.History != nil && r.Run.Kind == run.External:
		return layout.Failed(w, h, l.Err, "`]` steps through the judged queries.")
	case l.Err != nil:
		return layout.Failed(w, h, l.Err, "`r` picks another run.")
	case l.Query.Blank():
		return layout.Empty(w, h, "No query yet.", "`/` types one; `]` takes a judged one.")
	}
	return layout.Empty(w, h, "No document has any of these words.", "`/` types another query.")
}

// Nats writes a log-probability, or a score, with two decimals.
func Nats(v float64) string {
	if math.Abs(v) < 0.005 {
		return "0.00"
	}
	return strings.Replace(fmt.Sprintf("%.2f", v), "-", "−", 1)
}
