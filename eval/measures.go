package eval

import "slices"

var measures = []measure{
	{name: "MRR", value: reciprocalRank, spellings: []string{"rr", "recip_rank"}},
	{name: "R", value: recall, needsCut: true, spellings: []string{"recall"}},
	{name: "Hits", value: hits, needsCut: true, spellings: []string{"hit", "hit_rate", "success", "accuracy"}},
	{name: "P", value: precision, needsCut: true, spellings: []string{"precision"}},
	{name: "nDCG", value: ndcg, spellings: []string{"ndcg_cut"}},
	{name: "MAP", value: averagePrecision, spellings: []string{"ap", "map_cut"}},
}

// A measure gives one query's value from the first k ranks.
type measure struct {
	name      string
	value     func(r ranking, k int) float64
	needsCut  bool
	spellings []string // what BEIR, trec_eval, ranx and ir_measures call it, in lower case
}

// ranking is one query's hits beside its judgements.
type ranking struct {
	grades   []int // of the hits, by rank; 0 if not judged
	ideal    []int // of all judged documents, descending
	level    int   // the least relevant grade, 1 or more
	relevant int   // how many judged documents reach level
}

func newRanking(hits []Hit, judged map[string]int, level int) ranking {
	r := ranking{grades: make([]int, len(hits)), level: level}
	for i, hit := range hits {
		r.grades[i] = judged[hit.Doc]
	}
	for _, grade := range judged {
		r.ideal = append(r.ideal, grade)
		if grade >= level {
			r.relevant++
		}
	}
	slices.Sort(r.ideal)
	slices.Reverse(r.ideal)
	return r
}

// found counts the relevant documents in the first k ranks.
func (r ranking) found(k int) int {
	n := 0
	for _, grade := range top(r.grades, k) {
		if grade >= r.level {
			n++
		}
	}
	return n
}

func top(grades []int, k int) []int { return grades[:min(k, len(grades))] }
