// Package teach corrects a model by users' feedback. It moves only the embeddings of the taught queries'
// words, by DDRO against the model as it was, while replayed queries with those words hold the rest still.
package teach

import (
	"context"
	"fmt"
	"math"
	"slices"

	"ddro/docid"
	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/policy"
	"ddro/engine/search"
	"ddro/engine/train"
)

const (
	// Teaching goes on until a document leads by this many nats, so that another precision or beam agrees.
	margin = 0.5
	// An answer is set against at most this many rivals at once.
	mostRivals = 4
	none       = -1
)

// A lesson is an entry in the model's terms. Either document may be none.
type lesson struct {
	input         []int32
	better, worse int
}

// resolve finds an entry's documents, and refuses what this model could never learn.
func resolve(e diagnosis.Feedback, c *corpus.Corpus, trie *docid.Trie) (l lesson, err error) {
	find := func(id string) (int, error) {
		doc, found := c.Index(id)
		switch {
		case id == "":
			return none, nil
		case !found:
			return none, fmt.Errorf(`no document has the id %q: ids look like %q, and "ddro docids" lists them`, id, c.ID(0))
		case trie.Leaf(doc) == docid.Root:
			return none, fmt.Errorf(`%q is newer than the run, and has no docid: run "ddro update" first`, id)
		}
		return doc, nil
	}
	l.better, err = find(e.Doc)
	if err != nil {
		return l, err
	}
	l.worse, err = find(e.Over)
	if l.better != none && l.worse != none && trie.Leaf(l.better) == trie.Leaf(l.worse) {
		return l, fmt.Errorf("%q and %q share a docid, so no model can part them: set docid.unique = true, and train again", e.Doc, e.Over)
	}
	return l, err
}

// A standing is how a model does on a lesson.
type standing struct {
	rank    int      // of the lesson's document, the better one if it has two; 0 if it is not among the results
	met     bool     // with any margin
	pending [][2]int // the pairs, better document first, that are not yet apart by the margin
}

// An examiner searches the lessons' queries, as a user would.
type examiner struct {
	lessons []lesson
	index   *search.Index
	options search.Options
}

func (x examiner) examine(ctx context.Context, p policy.Policy) ([]standing, error) {
	inputs, named := make([][]int32, len(x.lessons)), make([]train.List, len(x.lessons))
	for i, l := range x.lessons {
		inputs[i], named[i].Input = l.input, l.input
		for _, doc := range []int{l.better, l.worse} {
			if doc != none {
				named[i].Docs = append(named[i].Docs, int32(doc))
			}
		}
	}
	answers, err := p.Search(ctx, x.index, inputs, x.options, nil)
	if err != nil {
		return nil, err
	}
	logProbs, err := train.Score(ctx, p, named, nil)
	if err != nil {
		return nil, err
	}
	standings := make([]standing, len(x.lessons))
	for i, l := range x.lessons {
		switch own := float64(logProbs[i][0]); {
		case l.worse == none:
			standings[i] = x.ofAnswer(l.better, own, answers[i])
		case l.better == none:
			standings[i] = x.ofWrong(l.worse, own, answers[i])
		default:
			standings[i] = x.ofPair(l, own, float64(logProbs[i][1]), answers[i])
		}
	}
	return standings, nil
}

// score is what a search ranks a document by.
func (x examiner) score(doc int, logProb float64) float64 {
	return logProb / math.Pow(float64(len(x.index.Table.Docid(doc))), x.options.LengthPenalty)
}

// rivals are the results with another docid than this document's.
func (x examiner) rivals(doc int, answer search.Answer) []search.Result {
	return slices.DeleteFunc(slices.Clone(answer.Results), func(r search.Result) bool {
		return x.index.Trie.Leaf(r.Index) == x.index.Trie.Leaf(doc)
	})
}

// ofAnswer wants the document first.
func (x examiner) ofAnswer(doc int, logProb float64, answer search.Answer) standing {
	s := standing{rank: answer.Rank(doc), met: answer.Rank(doc) == 1}
	for _, rival := range x.rivals(doc, answer) {
		if len(s.pending) < mostRivals && (s.rank == 0 || rival.Score > x.score(doc, logProb-margin)) {
			s.pending = append(s.pending, [2]int{doc, rival.Index})
		}
	}
	return s
}

// ofWrong wants the document out of the results, or last where they hold the whole collection.
func (x examiner) ofWrong(doc int, logProb float64, answer search.Answer) standing {
	s, rivals := standing{rank: answer.Rank(doc)}, x.rivals(doc, answer)
	s.met = s.rank == 0 || s.rank == len(x.index.Trie.Docs(docid.Root))
	if len(rivals) == 0 || s.met && x.score(doc, logProb+margin) < rivals[len(rivals)-1].Score {
		return s
	}
	for _, rival := range rivals {
		s.pending = append(s.pending, [2]int{rival.Index, doc})
	}
	return s
}

// ofPair wants one document above the other, in the search as well as by their scores.
func (x examiner) ofPair(l lesson, better, worse float64, answer search.Answer) standing {
	s := standing{rank: answer.Rank(l.better)}
	lostToBeam := s.rank == 0 && answer.Rank(l.worse) > 0
	s.met = !lostToBeam && x.score(l.better, better) > x.score(l.worse, worse)
	if !s.met || x.score(l.better, better-margin) < x.score(l.worse, worse) {
		s.pending = [][2]int{{l.better, l.worse}}
	}
	return s
}
