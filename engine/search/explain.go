package search

import (
	"context"
	"slices"

	"ddro/engine/config"
)

// Verdict is why a document was, or was not, in the top k.
type Verdict string

const (
	Found         Verdict = "found"
	LostToBeam    Verdict = "pruned"         // exact search has it in the top k; a wider beam keeps it
	BelowCut      Verdict = "below_cut"      // the beam finished it, but ranked it under k
	Outranked     Verdict = "outranked"      // the beam dropped it, and exact search ranks it under k too
	LengthPenalty Verdict = "length_penalty" // it is in the exact top k only without the penalty
	SharedDocid   Verdict = "shared_docid"   // its docid is in the top k, but the documents that share it fill the places
	NoDocid       Verdict = "no_docid"       // it was added to the collection after the model was trained
)

const (
	// ExactDepth is how far down the exact ranking Explain looks for a document.
	ExactDepth = 100
	// The widest beam that Explain tries, which is the widest that a search accepts.
	widest = 1000
)

// Drop is where a docid left the beam.
type Drop struct {
	Step    int     `json:"step"` // from 1
	Token   string  `json:"token"`
	Margin  float64 `json:"margin"`  // nats under the cut
	Stopped bool    `json:"stopped"` // it held a slot, but the search ended first
}

// Rescue is a guided search that returns a document which the model alone missed.
type Rescue struct {
	System string `json:"run"`
	Rank   int    `json:"rank"`
}

// Explanation is a verdict with its evidence. A rank of 0 means "not among those looked at".
type Explanation struct {
	Verdict  Verdict      `json:"verdict"`
	Sentence string       `json:"sentence"`
	Doc      string       `json:"doc"`
	Title    string       `json:"title"`
	Docid    string       `json:"docid"`
	K        int          `json:"k"`
	Beams    config.Beams `json:"beams"`
	Score    float64      `json:"score"`
	Tokens   []Token      `json:"tokens"`
	Guided   bool         `json:"guided,omitempty"`

	Rank            int          `json:"rank"`                       // among all that the search finished
	ExactRank       int          `json:"exact_rank"`                 // within ExactDepth
	UnpenalisedRank int          `json:"unpenalised_rank,omitempty"` // exact, with no length penalty, where there is one
	Drop            *Drop        `json:"drop,omitempty"`
	KeptAt          config.Beams `json:"kept_at,omitempty"`     // LostToBeam: a width at which a real search returned it
	KeptRank        int          `json:"kept_rank,omitempty"`   // and its rank there
	SharedWith      []string     `json:"shared_with,omitempty"` // other documents with its docid
	TrainingQueries int          `json:"training_queries"`      // left to the caller, who has the qrels
	Rescue          *Rescue      `json:"rescue,omitempty"`      // likewise, who has a guide
}

// Explain says what became of a document in the search for the scorer's first query.
func Explain(ctx context.Context, index *Index, scorer Scorer, doc int, options Options) (Explanation, error) {
	if !index.Table.Has(doc) {
		return Explanation{
			Verdict: NoDocid, Doc: index.Table.Doc(doc), Title: index.Title(doc), K: options.K, Beams: options.Beams, Tokens: []Token{},
			Sentence: `It was added after this run was trained, so it has no docid: "ddro update" gives it one.`,
		}, nil
	}
	x := explainer{ctx: ctx, scores: newScores(index, scorer), doc: doc, options: options}
	tokens, err := x.tokens(ctx, doc)
	if err != nil {
		return Explanation{}, err
	}
	k := options.K
	e := Explanation{
		Doc: index.Table.Doc(doc), Title: index.Title(doc), Docid: index.Spell(doc), K: k, Beams: options.Beams,
		Tokens: tokens, Score: penalise(tokens[len(tokens)-1].Total, len(tokens), options.LengthPenalty) + x.guideOf(0, doc), Guided: x.guided(),
	}
	sharers := index.Trie.Docs(index.Trie.Leaf(doc))
	for _, other := range sharers {
		if int(other) != doc {
			e.SharedWith = append(e.SharedWith, index.Table.Doc(int(other)))
		}
	}

	// Asking for every document turns the bound off, so the trace shows the beam's own choices.
	exact := x.run(config.Exact, max(k, ExactDepth), options.LengthPenalty)
	actual := exact
	if options.Beams != config.Exact {
		actual = x.run(options.Beams, index.Table.Len(), options.LengthPenalty)
	}
	if options.LengthPenalty != 0 {
		e.UnpenalisedRank = x.run(config.Exact, max(k, ExactDepth), 0).Rank(doc)
	}
	if x.err != nil {
		return Explanation{}, x.err
	}
	e.Rank, e.ExactRank = actual.Rank(doc), exact.Rank(doc)
	if e.Rank == 0 && options.Beams != config.Exact {
		e.Drop = x.drop(actual.Trace, tokens)
	}

	top := func(rank int) bool { return rank >= 1 && rank <= k }
	tied := func(other int32) bool { return x.guideOf(0, int(other)) == x.guideOf(0, doc) }
	switch first := int(sharers[slices.IndexFunc(sharers, tied)]); {
	case top(e.Rank):
		e.Verdict = Found
	case top(e.ExactRank):
		e.Verdict = LostToBeam
		e.KeptAt, e.KeptRank = x.widen(e.ExactRank)
	case top(actual.Rank(first)) || top(exact.Rank(first)):
		e.Verdict = SharedDocid
	case top(e.UnpenalisedRank):
		e.Verdict = LengthPenalty
	case e.Rank > 0 && options.Beams != config.Exact:
		e.Verdict = BelowCut
	default:
		e.Verdict = Outranked
	}
	e.Sentence = e.sentence()
	return e, x.err
}

// An explainer repeats one query's search under other options. It keeps the first error.
type explainer struct {
	*scores
	ctx     context.Context
	doc     int
	options Options
	err     error
}

func (x *explainer) run(beams config.Beams, k int, penalty float64) Answer {
	if x.err != nil {
		return Answer{}
	}
	options := Options{
		Beams: beams, K: k, LengthPenalty: penalty, Progress: x.options.Progress,
		Trace: beams == x.options.Beams && beams != config.Exact,
	}
	answers, err := x.search(x.ctx, []int{0}, options)
	x.err = err
	if err != nil {
		return Answer{}
	}
	return answers[0]
}

// widen finds a narrow beam that returns the document, by doubling and then halving. Beam search is
// not monotonic in its width, so the width that it names is always one that it has run.
func (x *explainer) widen(exactRank int) (config.Beams, int) {
	rankAt := func(width int) int {
		return x.run(config.Beams(width), x.options.K, x.options.LengthPenalty).Rank(x.doc)
	}
	low := int(x.options.Beams)
	high, rank := low, 0
	for rank == 0 {
		if high >= widest {
			return config.Exact, exactRank
		}
		low, high = high, min(2*high, widest)
		rank = rankAt(high)
	}
	for high-low > 1 {
		middle := (low + high) / 2
		if r := rankAt(middle); r > 0 {
			high, rank = middle, r
		} else {
			low = middle
		}
	}
	return config.Beams(high), rank
}

// drop finds the step at which a docid left the beam. It is nil for a docid that finished, but was
// then displaced by better ones.
func (x *explainer) drop(trace *Trace, tokens []Token) *Drop {
	path := x.index.Path(x.doc)
	branches := trace.follow(path)
	if i := slices.IndexFunc(branches, func(b Branch) bool { return b.Fate != Kept }); i >= 0 {
		if branches[i].Fate == Finished {
			return nil
		}
		return &Drop{Step: i + 1, Token: tokens[i].Text, Margin: branches[i].Margin, Stopped: branches[i].Fate == Bounded}
	}
	i := len(branches) // the first token that was too far down to be recorded
	cut := trace.Cuts[i].Keep
	if i == len(tokens)-1 {
		cut = trace.Cuts[i].Finish
	}
	score := tokens[i].Total
	if x.guided() {
		score = x.index.ceiling(path[i], score, tokens[i].Guide, x.options.LengthPenalty)
	}
	return &Drop{Step: i + 1, Token: tokens[i].Text, Margin: cut - score}
}
