package beamtree

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"ddro/engine/search"
)

// beneath parts a title from the words that tell its documents apart, in a token's label.
const beneath = " › "

// gatherSign leads the name of a gathering.
const gatherSign = "Σ"

// gather gives a trace in which first tokens that share a title, as atomic docids do, hang under one
// further branch with the sum of their probabilities. These gatherings follow the recorded branches.
// They are for the eye alone: the model chose among all the tokens in one step.
func gather(recorded *search.Trace) *search.Trace {
	byTitle := map[string][]int{}
	for _, child := range recorded.Branches[0].Children {
		if title, _, found := strings.Cut(recorded.Branches[child].Token, beneath); found && title != "" {
			byTitle[title] = append(byTitle[title], child)
		}
	}
	trace := *recorded
	trace.Branches = slices.Clone(recorded.Branches)
	var first []int
	for _, child := range recorded.Branches[0].Children {
		title, _, _ := strings.Cut(recorded.Branches[child].Token, beneath)
		switch members := byTitle[title]; {
		case len(members) < 2 || title == recorded.Branches[child].Token:
			first = append(first, child)
		case child == members[0]:
			first = append(first, addGathering(&trace, title, members))
		}
	}
	slices.SortStableFunc(first, func(a, b int) int { return cmp.Compare(trace.Branches[b].Sum(), trace.Branches[a].Sum()) })
	trace.Branches[0].Children = first
	return &trace
}

func addGathering(trace *search.Trace, title string, members []int) (at int) {
	at = len(trace.Branches)
	gathering, sum := search.Branch{Step: 1, Token: " " + gatherSign + title, Children: members, Guide: math.Inf(-1)}, 0.0
	for _, i := range members {
		member := &trace.Branches[i]
		member.Parent, member.Token = at, strings.TrimPrefix(member.Token, title)
		gathering.Docs = append(gathering.Docs, member.Docs...)
		gathering.Guide = max(gathering.Guide, member.Guide)
		sum += math.Exp(member.Total)
	}
	gathering.Total = math.Log(sum)
	trace.Branches = append(trace.Branches, gathering)
	return at
}

// gathers reports whether the tree has a gathering.
func (t *Tree) gathers() bool { return len(t.trace.Branches) > len(t.recorded) }
