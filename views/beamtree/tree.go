// Package beamtree shows the trace of a constrained beam search as a tree that folds to fit its
// room, replays step by step, and exports as SVG.
package beamtree

import (
	"slices"

	"ddro/engine/search"
	"ddro/views/layout"
)

// Tree is one search's trace, with what the reader has done to it: a cursor, folds and a replay step.
type Tree struct {
	trace    *search.Trace   // with its gatherings
	recorded []search.Branch // the search's own branches
	titles   map[int]string  // of the results, by rank
	docs     map[int]int     // and their documents
	grades   []int           // by branch: the best grade beneath it
	lost     []int           // by branch: the best grade among its unrecorded children
	ending   string
	topScore float64 // of the first result
	chains   []chain
	chainOf  []int // by branch
	priority []int

	step   int          // the last that is shown
	room   int          // the rows that it folds itself to fit
	open   map[int]bool // by chain: unfolded or folded by the reader
	pinned int          // a chain that stays in view
	cursor int          // a chain
	list   layout.Cursor
	rows   []row // nil when stale
}

// New makes the tree of an answer, marking the documents that have a grade of 1 or more. It returns
// nil for an answer without a trace.
func New(answer search.Answer, grades map[int]int) *Tree {
	if answer.Trace == nil {
		return nil
	}
	t := &Tree{
		trace: gather(answer.Trace), recorded: answer.Trace.Branches, step: answer.Trace.Steps, room: 40, ending: sharedEnding(answer.Results),
		titles: map[int]string{}, docs: map[int]int{}, open: map[int]bool{},
	}
	for _, result := range answer.Results {
		t.titles[result.Rank], t.docs[result.Rank] = result.Title, result.Index
	}
	if len(answer.Results) > 0 {
		t.topScore = answer.Results[0].Score
	}
	t.grade(grades)
	t.link()
	t.prioritise()
	return t
}

// Point puts the cursor on a document's docid, or on the place where it left the search.
func (t *Tree) Point(doc int) {
	path := t.path(doc)
	t.cursor = t.chainOf[path[len(path)-1]]
	t.pinned = t.cursor
	for c := t.chains[t.cursor].parent; c >= 0; c = t.chains[c].parent {
		if !t.open[c] {
			delete(t.open, c)
		}
	}
	t.rows = nil
}

// Doc gives the document that the cursor stands for: its result, or else the first beneath it.
// Only is whether that is the one docid beneath it.
func (t *Tree) Doc() (doc int, only bool) {
	b := t.last(t.cursor)
	if b.Rank > 0 {
		return t.docs[b.Rank], true
	}
	return int(b.Docs[0]), len(b.Docs) == 1 || b.Fate == search.Finished
}

// Move obeys one of layout.MoveKeys.
func (t *Tree) Move(key string) {
	t.list.Index = t.at()
	t.list.Move(key, len(t.layout()))
	t.cursor = t.layout()[t.list.Index].chain
}

// Click puts the cursor on a line, or, if it is there already, folds or unfolds that branch.
func (t *Tree) Click(y int) {
	before := t.at()
	if !t.list.Click(y, len(t.layout())) {
		return
	}
	t.cursor = t.layout()[t.list.Index].chain
	if t.list.Index == before {
		t.toggle()
	}
}

// at gives the cursor's row, or that of its nearest ancestor in view.
func (t *Tree) at() int {
	rows := t.layout()
	for c := t.cursor; ; c = t.chains[c].parent {
		if i := slices.IndexFunc(rows, func(r row) bool { return r.chain == c }); i >= 0 {
			return i
		}
	}
}

// unfold shows all the children of the cursor's branch. If they are shown, it moves to the first.
func (t *Tree) unfold() {
	switch r := t.layout()[t.at()]; {
	case r.more > 0:
		t.cursor, t.open[r.chain], t.rows = r.chain, true, nil
	case r.shown > 0:
		t.Move("down")
	}
}

// fold hides the children of the cursor's branch. If none is shown, it moves to the parent.
func (t *Tree) fold() {
	switch r := t.layout()[t.at()]; {
	case r.chain == 0:
		delete(t.open, 0)
		t.cursor, t.rows = 0, nil
	case r.shown > 0:
		t.cursor, t.open[r.chain], t.rows = r.chain, false, nil
	default:
		t.cursor = t.chains[r.chain].parent
	}
}

// toggle unfolds the cursor's branch if it has more to show, and else folds it.
func (t *Tree) toggle() {
	if r := t.layout()[t.at()]; r.more > 0 {
		t.unfold()
	} else if r.shown > 0 {
		t.fold()
	}
}

// toggleAll unfolds every branch, or, if that is done, lets the tree fold itself to fit again.
func (t *Tree) toggleAll() {
	folded := slices.ContainsFunc(t.layout(), func(r row) bool { return r.more > 0 })
	clear(t.open)
	for c := 0; folded && c < len(t.chains); c++ {
		t.open[c] = true
	}
	t.rows = nil
}
