package search

import (
	"cmp"
	"slices"

	"ddro/docid"
)

// Fate is what a search did with a branch.
type Fate int

const (
	Kept     Fate = iota // it held a slot in the beam, or exact search expanded it
	Pruned               // it lost its slot to better branches
	Finished             // it is a whole docid, and was collected
	Bounded              // cut by bound: it could no longer reach the top k
)

func (f Fate) String() string {
	return [...]string{"kept", "pruned", "finished", "cut by bound"}[f]
}

// Branch is one candidate prefix that a search weighed.
type Branch struct {
	Parent   int   // an index into Trace.Branches; -1 at the root
	Children []int // likewise, best first
	Hidden   int   // further children, all dropped, that were too far down to record
	Node     docid.Node
	Step     int     // its depth, and so the beam step that weighed it; 0 at the root
	LogProb  float64 // of its last token
	Total    float64 // of the whole prefix
	Guide    float64 // the best of the guide's weighted scores beneath it
	Saved    bool    // it leads to a result, and without the guide the search gives up here
	Fate     Fate
	Margin   float64 // how far it fell short, if Pruned or Bounded
	Rank     int     // of its first document, if it is Finished and among the results
	Token    string  // its last token, led by a space where that starts a word
	Docs     []int32 // the documents beneath it; not to be changed
	Beneath  string  // their first few titles
}

// Sum is the model's share and the guide's together.
func (b Branch) Sum() float64 { return b.Total + b.Guide }

// Cut is the score that a candidate needed at one step. It is -Inf where there was
// room for all.
type Cut struct {
	Keep   float64 // to run on
	Finish float64 // to be collected as a whole docid
}

// Trace is the record that a search keeps of itself. Its methods do nothing on a nil Trace.
type Trace struct {
	Branches []Branch // the root first; a parent always precedes its children
	Cuts     []Cut    // by step, from the first; empty for exact search
	Steps    int
	Codes    bool // tokens are PQ codes, so a branch is better known by Beneath
	Guided   bool
}

func newTrace(options Options) *Trace {
	if !options.Trace {
		return nil
	}
	return &Trace{Branches: []Branch{{Parent: -1, Node: docid.Root}}}
}

func (t *Trace) record(h hypothesis, step int, fate Fate, margin float64) int {
	if t == nil {
		return 0
	}
	branch := len(t.Branches)
	t.Branches = append(t.Branches, Branch{
		Parent: h.parent, Node: h.node, Step: step, LogProb: h.step, Total: h.total, Guide: h.guide, Fate: fate, Margin: margin,
	})
	t.Branches[h.parent].Children = append(t.Branches[h.parent].Children, branch)
	t.Steps = max(t.Steps, step)
	return branch
}

func (t *Trace) bound(branch int, margin float64) {
	if t != nil {
		t.Branches[branch].Fate, t.Branches[branch].Margin = Bounded, margin
	}
}

func (t *Trace) cut(cut Cut) {
	if t != nil {
		t.Cuts = append(t.Cuts, cut)
	}
}

func (t *Trace) hide(branch, children int) {
	if t != nil {
		t.Branches[branch].Hidden += children
	}
}

// hideBeyond returns the best n candidates in order, and counts the rest against their parents.
func (t *Trace) hideBeyond(candidates []hypothesis, n int) []hypothesis {
	n = min(n, len(candidates))
	best := candidates[:n]
	slices.SortFunc(best, byScore)
	for _, h := range candidates[n:] {
		if byScore(h, best[n-1]) < 0 {
			place, _ := slices.BinarySearchFunc(best, h, byScore)
			last := best[n-1]
			copy(best[place+1:], best[place:])
			best[place], h = h, last
		}
		t.hide(h.parent, 1)
	}
	return best
}

// finish names the branches and marks the results.
func (t *Trace) finish(index *Index, results []Result) {
	if t == nil {
		return
	}
	t.Codes = index.Codes
	ranks := map[docid.Node]int{}
	for _, r := range slices.Backward(results) {
		ranks[index.Trie.Leaf(r.Index)] = r.Rank
	}
	for i := range t.Branches {
		b := &t.Branches[i]
		b.Docs, b.Beneath, b.Rank = index.Trie.Docs(b.Node), index.beneath(b.Node), ranks[b.Node]
		if i > 0 {
			b.Token = index.token(b.Node)
		}
		slices.SortStableFunc(b.Children, func(x, y int) int { return cmp.Compare(t.Branches[y].Sum(), t.Branches[x].Sum()) })
	}
}

// follow returns the branches that lie along a path of nodes, as far as they were recorded.
func (t *Trace) follow(path []docid.Node) []Branch {
	var found []Branch
	at := t.Branches[0]
	for _, node := range path {
		i := slices.IndexFunc(at.Children, func(child int) bool { return t.Branches[child].Node == node })
		if i < 0 {
			break
		}
		at = t.Branches[at.Children[i]]
		found = append(found, at)
	}
	return found
}
