package diagnose

import (
	"slices"

	"ddro/engine/analysis"
	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/search"
	"ddro/eval"
)

const (
	// A hub stands in hubFactor times as many top tens as the mean document, and in at least leastHub.
	hubFactor, leastHub = 4, 5
	// Near-duplicates have this share of their distinct words in common (Jaccard's index).
	nearDuplicate = 0.7
)

// evidence is what is known of one missed answer.
type evidence struct {
	query    corpus.Query
	doc      int
	above    []int // the documents within the cut, best first
	bm25Rank int

	// Only a model gives these.
	verdict search.Explanation
	fork    *search.Fork // from the first result
	unknown []string
}

// causes gives all that hold, in the order of diagnosis.Causes.
func (s survey) causes(e evidence) (causes []diagnosis.Cause) {
	verdict, hasText, beaten := e.verdict.Verdict, !s.words.textless, len(e.above) > 0
	if verdict == search.NoDocid { // nothing else could have helped
		return []diagnosis.Cause{diagnosis.NoDocid}
	}
	wrongTurn := e.fork != nil && (verdict == search.Outranked || verdict == search.BelowCut)
	holds := map[diagnosis.Cause]bool{
		diagnosis.LostByBeam:      verdict == search.LostToBeam,
		diagnosis.LengthPenalty:   verdict == search.LengthPenalty,
		diagnosis.SharedDocid:     verdict == search.SharedDocid,
		diagnosis.NearDuplicate:   hasText && hasNearDuplicate(s.Corpus, e.doc, e.above),
		diagnosis.RelevantWon:     beaten && e.query.Grade(e.above[0]) > 0,
		diagnosis.NoCommonWord:    hasText && !s.words.Touches(e.query.Text, e.doc),
		diagnosis.BM25FindsIt:     e.bm25Rank >= 1 && e.bm25Rank <= s.k,
		diagnosis.Hub:             beaten && s.hubs[e.above[0]],
		diagnosis.UnknownWords:    len(e.unknown) > 0,
		diagnosis.NoTrainingQuery: hasText && s.model != nil && len(s.QueriesFor(e.doc)) == 0,
		diagnosis.Siblings:        wrongTurn && e.fork.Last && !e.fork.First,
		diagnosis.FirstBranch:     wrongTurn && e.fork.First,
	}
	for _, described := range diagnosis.Causes {
		if holds[described.Cause] {
			causes = append(causes, described.Cause)
		}
	}
	if len(causes) == 0 {
		return []diagnosis.Cause{diagnosis.Outranked}
	}
	return causes
}

// hubs finds the documents that stand in too many top tens of queries to which they are not relevant.
func hubs(c *corpus.Corpus, queries []corpus.Query, rankings eval.Run) map[int]bool {
	places, total := map[int]int{}, 0
	for _, query := range queries {
		for _, doc := range topTen(c, rankings[query.ID]) {
			if doc >= 0 && query.Grade(doc) < 1 {
				places[doc]++
				total++
			}
		}
	}
	found := map[int]bool{}
	for doc, n := range places {
		found[doc] = n >= leastHub && n*c.Len() >= hubFactor*total
	}
	return found
}

func hasNearDuplicate(c *corpus.Corpus, doc int, others []int) bool {
	own := wordSet(c.Document(doc))
	return len(own) > 0 && slices.ContainsFunc(others, func(other int) bool {
		theirs, shared := wordSet(c.Document(other)), 0
		for word := range theirs {
			if own[word] {
				shared++
			}
		}
		return float64(shared) >= nearDuplicate*float64(len(own)+len(theirs)-shared)
	})
}

func wordSet(doc corpus.Document) map[string]bool {
	words := map[string]bool{}
	for word := range analysis.Words(doc.Title, doc.Text) {
		words[string(word)] = true
	}
	return words
}
