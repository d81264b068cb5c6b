package main

import (
	"fmt"
	"math"
	"slices"

	"ddro/engine/corpus"
)

const (
	// Two sides' scores in fp32 may differ by this much. A docid's log-probability sums up to 99 logits of about 50.
	scoreTolerance = 2e-3
	// A beam that is cut at a near tie may go on to other docids, so one query in this many may find other documents.
	queriesADivergence = 20
	lossTolerance      = 1e-3 // relative
)

// An agreement says whether ours and the peers did the same work in fp32, and on what evidence.
type agreement interface {
	holds() bool
	fmt.Stringer
}

func (m measurement) agree() agreement {
	own, a := m.results[side{ours, fp32}], &scoreAgreement{}
	for _, s := range m.sides {
		switch {
		case s.Engine == ours || s.Precision != fp32 || m.target == 0:
		case m.trains():
			return lossAgreement{own.Losses, m.results[s].Losses}
		default:
			a.compare(own.Rankings, m.results[s].Rankings)
		}
	}
	if a.rankings == 0 {
		return nil
	}
	return a
}

// A lossAgreement has the loss after a step too, which checks the gradients and the optimiser, and is the
// only one to tell for DDRO, whose first is near ln 2 whatever the model.
type lossAgreement struct{ ours, peers []float64 }

func (a lossAgreement) holds() bool {
	return slices.EqualFunc(a.ours, a.peers, func(x, y float64) bool { return math.Abs(x-y) <= lossTolerance*math.Abs(y) })
}

func (a lossAgreement) String() string {
	return fmt.Sprintf("a first batch's loss, before and after a step: %.5f against %.5f", a.ours, a.peers)
}

// A scoreAgreement compares top tens by their scores, so that documents which nearly tie may change places.
type scoreAgreement struct {
	rankings, diverged int
	worst              difference
	exact              *float64 // the worst's score in fp64
}

// A difference is between two scores of one document.
type difference struct {
	query, doc  int
	ours, peers float64
}

func (d difference) size() float64 { return math.Abs(d.ours - d.peers) }

// compare takes in the peer's rankings, which are of the first of our queries.
func (a *scoreAgreement) compare(own, peers [][]hit) {
	for query, ranking := range peers {
		sameScores := slices.EqualFunc(own[query], ranking, func(x, y hit) bool { return math.Abs(x.Score-y.Score) <= scoreTolerance })
		diverged := len(ranking) != topK || !sameScores
		for _, theirs := range ranking {
			at := slices.IndexFunc(own[query], func(h hit) bool { return h.Doc == theirs.Doc })
			if at < 0 { // which only a tie with the last can excuse
				diverged = diverged || theirs.Score > ranking[len(ranking)-1].Score+2*scoreTolerance
			} else if d := (difference{query, theirs.Doc, own[query][at].Score, theirs.Score}); d.size() >= a.worst.size() {
				a.worst = d
			}
		}
		a.rankings++
		if diverged {
			a.diverged++
		}
	}
}

func (a *scoreAgreement) holds() bool {
	rounding := a.exact == nil || math.Abs(a.worst.ours-*a.exact) <= scoreTolerance
	return rounding && a.worst.size() <= scoreTolerance && a.diverged <= a.rankings/queriesADivergence
}

func (a *scoreAgreement) String() string {
	text := fmt.Sprintf("%d of %d top tens; the largest difference is %.1e, in a score of %.1f", a.rankings-a.diverged, a.rankings, a.worst.size(), a.worst.ours)
	if a.exact != nil {
		text += fmt.Sprintf("; from fp64, ours is %+.1e and the peer's %+.1e", a.worst.ours-*a.exact, a.worst.peers-*a.exact)
	}
	return text
}

// scoreExactly has each row's largest difference scored in fp64, which shows how much of it is each side's rounding.
func (b *bench) scoreExactly(c *collection, measurements []measurement) error {
	for _, scoring := range []string{"vocabulary", "trie"} {
		j := job{side: side{transformers, fp32}, Work: workExact, Docids: c.docids(), Scoring: scoring, Weights: c.weights(scoring)}
		var asked []measurement
		for _, m := range measurements {
			if a, searched := m.agreement.(*scoreAgreement); searched && m.scoring == scoring {
				j.Queries, j.Docs, asked = append(j.Queries, c.input(c.searched[a.worst.query])), append(j.Docs, a.worst.doc), append(asked, m)
			}
		}
		if len(asked) == 0 || b.skipPeer {
			continue
		}
		r, err := b.spawn(c.kind+"-"+scoring+"-exact", j)
		if err != nil {
			return err
		}
		for i, m := range asked {
			m.agreement.(*scoreAgreement).exact = new(r.LogProbs[i] / math.Pow(float64(len(c.table.Docid(j.Docs[i]))), m.penalty))
		}
	}
	return nil
}

// mrr is over the first queries, as many as there are rankings.
func mrr(queries []corpus.Query, rankings [][]hit) (mean float64) {
	for i, ranking := range rankings {
		if at := slices.IndexFunc(ranking, func(h hit) bool { return queries[i].Grade(h.Doc) > 0 }); at >= 0 {
			mean += 1 / float64((at+1)*len(rankings))
		}
	}
	return mean
}
