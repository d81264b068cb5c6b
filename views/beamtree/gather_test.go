package beamtree_test

import (
	"math"
	"regexp"
	"strings"
	"testing"

	"ddro/engine/search"
	"ddro/views"
	"ddro/views/beamtree"
)

// oneStep is a search over atomic docids. The first three are returned, and the others pruned.
func oneStep(labels []string, probabilities ...float64) search.Answer {
	a := search.Answer{Trace: &search.Trace{Branches: []search.Branch{{Parent: -1}}, Cuts: make([]search.Cut, 2), Steps: 2}}
	add := func(b search.Branch) int {
		at := len(a.Trace.Branches)
		a.Trace.Branches = append(a.Trace.Branches, b)
		a.Trace.Branches[b.Parent].Children = append(a.Trace.Branches[b.Parent].Children, at)
		return at
	}
	for doc, label := range labels {
		logProb, docs := math.Log(probabilities[doc]), []int32{int32(doc)}
		a.Trace.Branches[0].Docs = append(a.Trace.Branches[0].Docs, docs...)
		first := search.Branch{Step: 1, LogProb: logProb, Total: logProb, Token: " " + label, Docs: docs}
		if doc >= 3 {
			first.Fate = search.Pruned
			add(first)
			continue
		}
		add(search.Branch{Parent: add(first), Step: 2, Total: logProb, Fate: search.Finished, Rank: doc + 1, Token: " " + search.End, Docs: docs})
		a.Results = append(a.Results, search.Result{Rank: doc + 1, Index: doc, Docid: label, Title: "Title"})
	}
	return a
}

func TestSiblingsOfOneTitleAreGatheredUnderTheirSum(t *testing.T) {
	a := oneStep([]string{"black tea", "super bowl › halftime show", "super bowl › ticket prices", "oxygen › liquid air", "super bowl › coin toss"}, .4, .3, .15, .1, .05)
	tree := beamtree.New(a, map[int]int{4: 1})
	lines := strings.Split(text(tree, 140, 8), "\n")
	for i, want := range []string{
		`5 documents`,
		`Σ super bowl +\.50 .*sum of 3, not a step`,
		`│.* › halftime show ∎ +\.30 +\.30 .*#2`,
		`│.* › ticket prices ∎ +\.15 +\.15 .*#3`,
		`│.* › coin toss +\.05 +\.05 .*✗.*✓`,
		`black tea ∎ +\.40 +\.40 .*#1`,
		`oxygen › liquid air +\.10 +\.10 `,
		`→ 3 kept +✗ 2 pruned +# 3 finished +Σ gathered by title`,
	} {
		if !regexp.MustCompile(want).MatchString(lines[i]) {
			t.Errorf("line %d is %q, want %s", i, lines[i], want)
		}
	}
	if len(a.Trace.Branches) != 9 || len(a.Trace.Branches[0].Children) != 5 || !strings.HasPrefix(a.Trace.Branches[3].Token, " super") {
		t.Errorf("the search's own trace was changed: %+v", a.Trace)
	}

	keys := beamtree.Keys(func() *beamtree.Tree { return tree }, func() views.Intent { return nil })
	views.Dispatch(keys, "", "j")
	views.Dispatch(keys, "", "h")
	if doc, only := tree.Doc(); doc != 1 || only || !strings.Contains(text(tree, 140, 8), "not a step ✓ ▸ 3 more") {
		t.Errorf("folded, it stands for document %d (alone: %t):\n%s", doc, only, text(tree, 140, 8))
	}
}

// A narrow tree leaves out what follows a row's name, so the name must be the whole token.
func TestATokenOfSeveralWordsIsKeptWhole(t *testing.T) {
	a := oneStep([]string{"university of chicago", "university of kansas", "tea"}, .5, .3, .2)
	if got := text(beamtree.New(a, nil), 60, 6); !strings.Contains(got, "university of chicago") {
		t.Error(got)
	}
}
