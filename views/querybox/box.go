// Package querybox is the box in which a query is typed, recalled from the history, or picked from the judged ones.
package querybox

import (
	"fmt"
	"slices"

	"ddro/engine/corpus"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/collection"
	"ddro/views/layout"
	"ddro/views/theme"
)

// ID is the box's ID in a layout.
const ID = "query"

// Box holds the current query.
type Box struct {
	collection.Judged
	Input      layout.Input
	Collection *collection.Collection // nil until it is loaded
	Remark     string                 // stands at the right of a query that is not judged; may be painted

	world    *views.World
	shared   views.Question    // the world's Question, when it was last read or written here
	recalled int               // how far back in the world's History the arrows have gone
	draft    collection.Judged // what had been typed when the arrows left it
	last     collection.Judged // the judged query that was last stepped to
}

// New makes an empty box.
func New(world *views.World) *Box {
	return &Box{world: world, Input: layout.Input{Placeholder: "Type a question", Yields: "12345?/[]"}}
}

// show displays a query without making it the question that other panes follow.
func (q *Box) show(j collection.Judged) {
	q.Judged = j
	if j.Split != "" {
		q.last = j
	}
	q.Input.Set(j.Text)
}

// Set asks a query.
func (q *Box) Set(j collection.Judged) {
	q.show(j)
	q.share()
}

// Edited takes the text as it has been typed.
func (q *Box) Edited() {
	q.Judged, q.recalled = q.Collection.Judge(views.Question{Text: q.Input.Value()}), 0
	q.share()
}

// question gives the query as the world holds it: with an id only if its text is exactly the judged one.
func (q *Box) question() views.Question {
	if q.Split != "" && q.Collection.Queries[q.Split][q.Index].Text == q.Text {
		return views.Question{Text: q.Text, ID: q.ID}
	}
	return views.Question{Text: q.Text}
}

func (q *Box) share() {
	q.shared = q.question()
	q.world.Question = q.shared
}

// Follow takes up a question that was asked in another pane, and reports whether there was one.
func (q *Box) Follow() bool {
	asked := q.world.Question
	if asked == q.shared || asked == (views.Question{}) || q.Collection == nil {
		return false
	}
	q.Remember()
	q.shared = asked
	q.show(q.Collection.Judge(asked))
	return true
}

// Remember puts the query in the history.
func (q *Box) Remember() {
	if q.Blank() {
		return
	}
	q.world.History, q.recalled = q.world.History.With(q.question()), 0
}

// History lists the earlier queries, the newest first.
func (q *Box) History() []collection.Judged {
	var queries []collection.Judged
	for _, asked := range slices.Backward(q.world.History) {
		queries = append(queries, q.Collection.Judge(asked))
	}
	return queries
}

// recall goes back in the history, or forward, and reports whether there was anywhere to go.
func (q *Box) recall(by int) bool {
	history, to := q.world.History, q.recalled+by
	if q.recalled == 0 {
		q.draft = q.Judged
		if by > 0 && len(history) > 0 && history[len(history)-1].Text == q.Text {
			to++
		}
	}
	switch {
	case to < 0 || to > len(history):
		return false
	case to == 0:
		q.Set(q.draft)
	default:
		q.Set(q.Collection.Judge(history[len(history)-to]))
	}
	q.recalled = to
	return true
}

func (q *Box) step(by int) {
	at := q.last
	if q.Split != "" {
		at = q.Judged
	}
	if at.Split == "" {
		at, by = q.Collection.Suggest(1)[0], min(by, 0)
	}
	queries := q.Collection.Queries[at.Split]
	i := (at.Index + by + len(queries)) % len(queries)
	q.Set(collection.Judged{Query: queries[i], Split: at.Split, Index: i})
}

// Node draws the box, with the place of a judged query at its right. After `/` the old query stands
// in it dimly until something is typed.
func (q *Box) Node(focused bool, right string, waiting bool) layout.Node {
	return layout.Leaf(layout.Box{ID: ID, Title: "Query", Right: right, Size: 1, Draw: func(w, _ int) []string {
		aside := q.Remark
		switch {
		case waiting:
			aside = theme.Key.Paint("enter") + theme.Warn.Paint(" to search")
		case q.Split != "":
			aside = fmt.Sprintf("%s %s of %s", q.Split, layout.Count(q.Index+1), layout.Count(len(q.Collection.Queries[q.Split])))
			if q.Split == corpus.Train {
				aside = "trained on · " + aside
			}
			aside = theme.Dim.Paint(aside)
		}
		room := w - layout.Width(aside) - 1
		line := q.Input.Line(room, focused)
		if q.Input.Value() == "" && !q.Blank() {
			old := layout.Input{Placeholder: table.Plain(q.Text)}
			line = old.Line(room, true)
			if !focused {
				line = table.Plain(q.Text)
			}
		}
		return []string{layout.Spread(line, aside, w)}
	}})
}
