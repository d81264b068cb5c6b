package search

import (
	"context"
	"math"
	"slices"

	"ddro/docid"
)

// A Visit is one trie node under one query.
type Visit struct {
	Query int
	Node  docid.Node
}

// A Scorer is a model that has read a batch of queries.
type Scorer interface {
	// Children gives, for each visit, the log-probability of each of the node's children. The
	// node's ancestors need not have been visited.
	Children(visits []Visit) ([][]float32, error)
	// Renormalised reports whether siblings' probabilities sum to one, so that an only child is certain.
	Renormalised() bool
}

// A model call costs about as much for a few rows as for this many, since both read every weight.
const freeRows = 96

var certain = []float32{0}

// scores asks a Scorer as seldom as it can, and never twice for one visit.
type scores struct {
	index  *Index
	scorer Scorer
	known  map[Visit][]float32

	guide       [][]float32 // nil unless the scorer is Guided
	lookedAhead map[Visit][]float32
}

func newScores(index *Index, scorer Scorer) *scores {
	guided, _ := scorer.(Guided)
	return &scores{index: index, scorer: scorer, known: map[Visit][]float32{}, guide: guided.Guide, lookedAhead: map[Visit][]float32{}}
}

// of gives the log-probabilities of a node's children, or nil if they have yet to be fetched.
func (s *scores) of(visit Visit) []float32 {
	if s.scorer.Renormalised() && s.index.children(visit.Node) == 1 {
		return certain
	}
	return s.known[visit]
}

// fetch makes sure that the visits are known. When that takes a model call, the call also scores
// ahead along the runs of forced tokens that follow them, as far as that is cheap.
func (s *scores) fetch(ctx context.Context, visits []Visit) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var wanted []Visit
	want := func(visit Visit) {
		if s.index.children(visit.Node) > 0 && s.of(visit) == nil {
			s.known[visit] = []float32{}
			wanted = append(wanted, visit)
		}
	}
	for _, visit := range visits {
		want(visit)
	}
	if len(wanted) == 0 {
		return nil
	}
	for runs := visits; len(runs) > 0 && len(wanted) < freeRows; {
		var next []Visit
		for _, run := range runs {
			if first, end := s.index.Trie.Children(run.Node); end-first == 1 {
				next = append(next, Visit{run.Query, first})
				want(Visit{run.Query, first})
			}
		}
		runs = next
	}
	logProbs, err := s.scorer.Children(wanted)
	if err != nil {
		return err
	}
	for i, visit := range wanted {
		s.known[visit] = logProbs[i]
	}
	return nil
}

// extend appends to out the best n children of a prefix whose scores have been fetched, and any that
// tie with them. A large corpus's root has a hundred thousand.
func (s *scores) extend(out []hypothesis, query int, prefix hypothesis, n int) []hypothesis {
	first, _ := s.index.Trie.Children(prefix.node)
	logProbs := s.of(Visit{query, prefix.node})
	least := nthGreatest(logProbs, n)
	for i, logProb := range logProbs {
		if logProb < least {
			continue
		}
		total := prefix.total + float64(logProb)
		out = append(out, hypothesis{
			node: first + docid.Node(i), parent: prefix.branch, step: float64(logProb), total: total, score: total,
		})
	}
	return out
}

// nthGreatest is -Inf unless there are more than n values.
func nthGreatest[Score float32 | float64](values []Score, n int) Score {
	if len(values) <= n {
		return Score(math.Inf(-1))
	}
	best := slices.Clone(values[:n])
	slices.Sort(best)
	for _, value := range values[n:] {
		if value > best[0] {
			place, _ := slices.BinarySearch(best, value)
			copy(best, best[1:place])
			best[place-1] = value
		}
	}
	return best[0]
}

// Token is one token of a docid, as a model scores it for a query.
type Token struct {
	Text    string  `json:"text"` // led by a space where it starts a word
	LogProb float64 `json:"log_prob"`
	Total   float64 `json:"total"`           // of the docid up to and including this token
	Choices int     `json:"choices"`         // the tokens that the trie allows here
	Guide   float64 `json:"guide,omitempty"` // in a guided search, the best of the guide's scores beneath it
}

// Tokens scores one document's docid, token by token, for the scorer's first query.
func Tokens(ctx context.Context, index *Index, scorer Scorer, doc int) ([]Token, error) {
	return newScores(index, scorer).tokens(ctx, doc)
}

func (s *scores) tokens(ctx context.Context, doc int) ([]Token, error) {
	path := s.index.Path(doc)
	if len(path) == 0 {
		return nil, nil
	}
	visits := make([]Visit, len(path))
	for i, node := range path {
		visits[i].Node = s.index.Trie.Parent(node)
	}
	if err := s.fetch(ctx, visits); err != nil {
		return nil, err
	}
	tokens := make([]Token, len(path))
	prefix := hypothesis{node: docid.Root}
	for i, node := range path {
		first, end := s.index.Trie.Children(visits[i].Node)
		logProb := float64(s.of(visits[i])[node-first])
		if s.guided() {
			prefix.guide = float64(s.ahead(0, prefix)[node-first])
		}
		prefix.node, prefix.total = node, prefix.total+logProb
		tokens[i] = Token{Text: s.index.token(node), LogProb: logProb, Total: prefix.total, Choices: int(end - first), Guide: prefix.guide}
	}
	return tokens, nil
}
