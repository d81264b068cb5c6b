package beamtree

import (
	"fmt"
	"math"
	"strings"

	"ddro/engine/search"
	"ddro/views/layout"
)

// A row is a chain as far as the replay has reached.
type row struct {
	chain, depth int
	final        bool // no sibling is shown below it

	name, tail  string  // what sets it apart, and what follows from that
	step, total float64 // probabilities: of its own tokens, and of the whole prefix
	shares      *shares // in a guided search, where total is only the length of a bar
	fate        search.Fate
	margin      float64
	rank        int
	title       string // of its document, if it has only one
	docs        int
	grade, lost int  // the best grade beneath it, and among its hidden candidates
	best        int  // of the query
	fresh       bool // the replay's step weighed it
	gathered    int  // the siblings that it sums up, if it is a gathering and no step of the model's

	shown, more int // its children: in view, and folded away
	hidden      int // candidates that were too far down to be recorded
}

// fit picks the chains that matter most, with their ancestors, until the room is full.
func (t *Tree) fit() []bool {
	picked := make([]bool, len(t.chains))
	picked[0] = true
	left := t.room - 1
	pick := func(c int, always bool) {
		for t.first(c).Step > t.step {
			c = t.chains[c].parent
		}
		cost := 0
		for above := c; !picked[above]; above = t.chains[above].parent {
			cost++
		}
		if cost > left && !always {
			return
		}
		for left -= cost; !picked[c]; c = t.chains[c].parent {
			picked[c] = true
		}
	}
	pick(t.pinned, true)
	for _, c := range t.priority {
		if left <= 0 {
			break
		}
		pick(c, false)
	}
	return picked
}

// layout lists the rows, depth first.
func (t *Tree) layout() []row {
	if t.rows != nil {
		return t.rows
	}
	picked := t.fit()
	var walk func(c int, final bool)
	walk = func(c int, final bool) {
		r := t.describe(c)
		var shown []int
		open, chosen := t.open[c]
		for _, child := range t.chains[c].children {
			switch {
			case t.first(child).Step > t.step:
			case open || !chosen && picked[child]:
				shown = append(shown, child)
			default:
				r.more++
			}
		}
		r.final, r.shown = final, len(shown)
		t.rows = append(t.rows, r)
		for i, child := range shown {
			walk(child, i == len(shown)-1)
		}
	}
	walk(0, true)
	return t.rows
}

func (t *Tree) describe(c int) row {
	link, branches := t.chains[c], t.trace.Branches
	run := link.branches[:min(len(link.branches), t.step-t.first(c).Step+1)]
	end := run[len(run)-1]
	b := branches[end]
	r := row{
		chain: c, depth: link.depth, total: math.Exp(b.Total), fate: b.Fate, margin: b.Margin,
		docs: len(b.Docs), grade: t.grades[end], best: t.grades[0], fresh: t.replaying() && b.Step == t.step,
	}
	var tokens strings.Builder
	logProb := 0.0
	for _, i := range run {
		logProb += branches[i].LogProb
		tokens.WriteString(branches[i].Token)
		if branches[i].Step < t.step {
			r.hidden, r.lost = r.hidden+branches[i].Hidden, t.lost[i]
		}
	}
	r.step = math.Exp(logProb)
	if t.trace.Guided {
		r.shares, r.total = t.sharesOf(run)
	}
	if !t.replaying() {
		r.rank = b.Rank
	}
	if b.Rank > 0 {
		r.title = t.titles[b.Rank]
	} else if len(b.Docs) == 1 || b.Fate == search.Finished {
		r.title = b.Beneath
	}
	switch {
	case c == 0:
		r.name = count(r.docs, "document")
	case end >= len(t.recorded):
		r.name, r.gathered, r.fresh = strings.TrimSpace(b.Token), len(b.Children), false
	case t.trace.Codes:
		r.name, r.tail, r.title = t.beneath(c, b), codes(tokens.String(), t.first(c).Token), ""
	default:
		r.name, r.tail = firstWords(tokens.String(), t.first(c).Token)
		if rest, ok := strings.CutSuffix(r.tail, t.ending+" "+search.End); ok && t.ending != "" {
			r.tail = rest + " …"
		}
	}
	return r
}

// beneath names a node of codes by its documents, those that the search returned first.
func (t *Tree) beneath(c int, b search.Branch) string {
	named := t.chains[c].leaders
	switch rest := len(b.Docs) - len(named); {
	case len(named) == 0:
		return b.Beneath
	case rest > 0:
		return fmt.Sprintf("%s +%d", strings.Join(named, ", "), rest)
	}
	return strings.Join(named, ", ")
}

// codes sets a chain's first code apart from the counts that stand beside it.
func codes(tokens, firstToken string) string {
	first, rest := firstWords(tokens, firstToken)
	if rest != "" {
		first += "…"
	}
	return " [" + strings.TrimPrefix(first, "-") + "]"
}

// firstWords splits a chain's tokens after the word in which the first ends: that token may be several
// words, or part of one. One that ends its parent's word is led by a hyphen.
func firstWords(tokens, firstToken string) (name, tail string) {
	if i := strings.IndexByte(tokens[len(firstToken):], ' '); i >= 0 {
		tokens, tail = tokens[:len(firstToken)+i], tokens[len(firstToken)+i:]
	}
	name, starts := strings.CutPrefix(tokens, " ")
	if !starts {
		name = "-" + name
	}
	return name, tail
}

// sharedEnding gives the last words that all the results' docids have, such as a domain. Rows leave them out.
func sharedEnding(results []search.Result) string {
	if len(results) < 2 {
		return ""
	}
	ending := " " + results[0].Docid
	for _, r := range results[1:] {
		for ending != "" && !strings.HasSuffix(r.Docid, ending) {
			if _, rest, more := strings.Cut(ending[1:], " "); more {
				ending = " " + rest
			} else {
				ending = ""
			}
		}
	}
	return ending
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return layout.Count(n) + " " + noun + "s"
}
