package beamtree

import (
	"cmp"
	"slices"

	"ddro/engine/search"
)

// A chain is a run of branches with nothing recorded beside them, shown as one row.
type chain struct {
	parent   int // -1 at the root
	children []int
	branches []int    // in the trace, from the first token to the last
	depth    int      // in rows
	leaders  []string // the titles of the best results beneath it
}

// The results that are shown even before the best pruned branch, and that name a node of codes.
const (
	podium  = 3
	leaders = 2
)

// grade finds the best grade beneath each branch, and among its children that were not recorded.
func (t *Tree) grade(grades map[int]int) {
	branches := t.trace.Branches
	t.grades, t.lost = make([]int, len(branches)), make([]int, len(branches))
	for doc, grade := range grades {
		if grade < 1 {
			continue
		}
		path := t.path(doc)
		for _, branch := range path {
			t.grades[branch] = max(t.grades[branch], grade)
		}
		if last := path[len(path)-1]; branches[last].Hidden > 0 {
			t.lost[last] = max(t.lost[last], grade)
		}
	}
}

// path lists the recorded branches that lead towards a document, the root first.
func (t *Tree) path(doc int) []int {
	branches := t.trace.Branches
	for path := []int{0}; ; {
		children := branches[path[len(path)-1]].Children
		i := slices.IndexFunc(children, func(child int) bool { return slices.Contains(branches[child].Docs, int32(doc)) })
		if i < 0 {
			return path
		}
		path = append(path, children[i])
	}
}

// link folds the branches into chains. A chain ends where a relevant document leaves the record,
// so that the place can be marked.
func (t *Tree) link() {
	branches := t.trace.Branches
	t.chainOf = make([]int, len(branches))
	var grow func(branch, parent, depth int) int
	grow = func(branch, parent, depth int) int {
		at := len(t.chains)
		run := []int{branch}
		for branch != 0 && len(branches[branch].Children) == 1 && t.lost[branch] == 0 {
			branch = branches[branch].Children[0]
			run = append(run, branch)
		}
		for _, b := range run {
			t.chainOf[b] = at
		}
		t.chains = append(t.chains, chain{parent: parent, branches: run, depth: depth})
		for _, child := range branches[branch].Children {
			grown := grow(child, at, depth+1)
			t.chains[at].children = append(t.chains[at].children, grown)
		}
		return at
	}
	grow(0, -1, 0)
}

func (t *Tree) first(c int) *search.Branch { return &t.trace.Branches[t.chains[c].branches[0]] }

func (t *Tree) last(c int) *search.Branch {
	run := t.chains[c].branches
	return &t.trace.Branches[run[len(run)-1]]
}

// prioritise orders the chains by how much a reader would miss them: the way to the most relevant
// documents, the first results, the best branch that was pruned, the other results, then the likeliest.
func (t *Tree) prioritise() {
	var relevant, ranked, rest []int
	for c := 1; c < len(t.chains); c++ {
		if end := t.chains[c].branches[len(t.chains[c].branches)-1]; t.grades[end] > 0 && t.grades[end] == t.grades[0] {
			relevant = append(relevant, c)
		}
		if t.last(c).Rank > 0 {
			ranked = append(ranked, c)
		}
		rest = append(rest, c)
	}
	slices.SortFunc(ranked, func(a, b int) int { return t.last(a).Rank - t.last(b).Rank })
	slices.SortStableFunc(rest, func(a, b int) int { return cmp.Compare(t.first(b).Sum(), t.first(a).Sum()) })
	for _, c := range ranked {
		for above := c; above >= 0; above = t.chains[above].parent {
			if named := &t.chains[above].leaders; len(*named) < leaders {
				*named = append(*named, t.titles[t.last(c).Rank])
			}
		}
	}
	var pruned []int
	if i := slices.IndexFunc(rest, func(c int) bool { return t.last(c).Fate == search.Pruned }); i >= 0 {
		pruned = rest[i : i+1]
	}
	best, top := min(1, len(ranked)), min(podium, len(ranked))
	t.priority = slices.Concat(ranked[:best], relevant, ranked[best:top], pruned, ranked[top:], rest)
}
