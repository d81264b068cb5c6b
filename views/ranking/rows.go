package ranking

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"ddro/engine/search"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/beamtree"
	"ddro/views/collection"
	"ddro/views/layout"
	"ddro/views/systems"
	"ddro/views/theme"
)

// Row is a line of a ranking: a result, or, with no rank, a document that was not returned.
type Row struct {
	search.Result
	Grade int
}

// rows lists the results, and beneath them the relevant documents that were missed.
func rows(c *collection.Collection, answer search.Answer, q collection.Judged) []Row {
	var found, missed []Row
	for _, result := range answer.Results {
		found = append(found, Row{result, q.Grade(result.Index)})
	}
	for _, j := range q.Judgments {
		if j.Grade > 0 && len(found) > 0 && answer.Rank(j.Doc) == 0 {
			missed = append(missed, unranked(c, j.Doc, j.Grade))
		}
	}
	slices.SortStableFunc(missed, func(a, b Row) int { return b.Grade - a.Grade })
	return append(found, missed...)
}

func unranked(c *collection.Collection, doc, grade int) Row {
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
func (l *Lookup) Choose(c *collection.Collection, doc int) {
	l.Rows = slices.DeleteFunc(l.Rows, func(r Row) bool { return r.Rank == 0 && r.Grade == 0 })
	l.Cursor.Index = slices.IndexFunc(l.Rows, func(r Row) bool { return r.Index == doc })
	if l.Cursor.Index < 0 {
		l.Cursor.Index = len(l.Rows)
		if len(l.Rows) > 0 {
			l.Rows = append(l.Rows, unranked(c, doc, 0))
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
	if l.late && l.progress.Task != "" && world.IsBaseline(l.asked.System) { // it may be embedding the corpus
		return Working(w, h, "", l.progress)
	}
	if len(l.Rows) == 0 {
		return l.nothing(w, h, world)
	}
	bar, figures := min((w-14)/4, 24), 5
	probabilities := l.Tree != nil && !l.Answer.Trace.Guided
	if !probabilities || w >= 52 {
		figures = 7
	}
	if probabilities && w >= 52 {
		figures += 5
	}
	ink, top := world.Ink(l.Shown.System).Style, l.Query.Top()
	return l.Cursor.Lines(w, h, len(l.Rows), focused, func(i int) string {
		r := l.Rows[i]
		rank, name, style := fmt.Sprintf("%2d ", r.Rank), r.Name(), ink
		if r.Grade > 0 {
			name, style = theme.Good.Paint(name), theme.Good
		}
		if r.Title != "" && slices.ContainsFunc(l.Rows, func(other Row) bool { return other.Title == r.Title && other.Doc != r.Doc }) {
			name += theme.Dim.Paint(" " + table.Plain(r.Doc))
		}
		share, figure := l.share(r), layout.Nats(r.Score)
		if probabilities {
			share, figure = math.Exp(r.LogProb), beamtree.Probability(math.Exp(r.LogProb))
			if figures > 7 {
				figure += theme.Dim.Paint(layout.FitRight(layout.Nats(r.LogProb), 7))
			}
		}
		right := layout.Fit(style.Paint(layout.Bar(share, bar)), bar) + layout.FitRight(figure, figures)
		if r.Rank == 0 {
			rank, right = " – ", theme.Bad.Paint("missed")
			if r.Grade == 0 {
				right = theme.Dim.Paint("picked")
			}
		}
		left := theme.Dim.Paint(rank) + theme.Good.Paint(beamtree.Mark(r.Grade, top)) + " "
		if aside != nil {
			left = theme.Dim.Paint(rank) + layout.Fit(aside(r), 4) + theme.Good.Paint(beamtree.Mark(r.Grade, top)) + " "
		}
		return layout.Spread(left+name, right, w-2)
	})
}

// share is the length of a bar for a score that is no probability: against the best, if all are positive.
// A guided score is in nats, and its bar is as in the tree.
func (l *Lookup) share(r Row) float64 {
	if l.Tree != nil {
		return math.Exp(r.Score - l.Answer.Results[0].Score)
	}
	if results := l.Answer.Results; results[len(results)-1].Score > 0 {
		return r.Score / results[0].Score
	}
	return 0
}

func (l *Lookup) nothing(w, h int, world *views.World) []string {
	r, _ := world.Find(l.asked.System)
	switch {
	case !l.asked.Saved:
		return systems.NotReady(w, h, world, l.asked.System)
	case l.busy:
		return layout.Loading(w, h, "Searching", 0, 0, "")
	case l.cancelled:
		return layout.Empty(w, h, "The search was cancelled.", "`enter` in the query box tries again.")
	case l.Err != nil && r.History != nil && !r.Run.Kind.HasModel():
		return layout.Failed(w, h, l.Err, "`]` steps through the judged queries.")
	case l.Err != nil:
		return layout.Failed(w, h, l.Err, "`r` picks another run.")
	case l.Query.Blank():
		return layout.Empty(w, h, "No query yet.", "`/` types one; `]` takes a judged one.")
	}
	return layout.Empty(w, h, "No document has any of these words.", "`/` types another query.")
}
