package eval

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Metrics names the metrics that are reported by default, in order.
var Metrics = []string{"MRR@10", "R@1", "R@5", "R@10", "P@10", "nDCG@10", "MAP"}

var measures = []measure{
	{name: "MRR", value: reciprocalRank},
	{name: "R", value: recall, needsCut: true},
	{name: "P", value: precision, needsCut: true},
	{name: "nDCG", value: ndcg},
	{name: "MAP", value: averagePrecision},
}

// A measure gives one query's value from the first k ranks.
type measure struct {
	name     string
	value    func(r ranking, k int) float64
	needsCut bool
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

const uncut = math.MaxInt

// A metric is a measure with its cut-off.
type metric struct {
	measure int // index in measures
	k       int
}

// parseMetric reads a name such as nDCG@10, in any letter case.
func parseMetric(name string) (metric, error) {
	family, cut, hasCut := strings.Cut(strings.TrimSpace(name), "@")
	m := metric{slices.IndexFunc(measures, func(m measure) bool { return strings.EqualFold(m.name, family) }), uncut}
	if m.measure < 0 {
		var known []string
		for _, m := range measures {
			if !m.needsCut {
				known = append(known, m.name)
			}
			known = append(known, m.name+"@k")
		}
		return m, fmt.Errorf("unknown metric %q: use one of %s", name, strings.Join(known, ", "))
	}
	if hasCut || measures[m.measure].needsCut {
		var err error
		m.k, err = strconv.Atoi(cut)
		if err != nil || m.k < 1 {
			return m, fmt.Errorf("the metric %q needs a cut-off of 1 or more, as in %s@10", name, measures[m.measure].name)
		}
	}
	return m, nil
}

func (m metric) String() string {
	if m.k == uncut {
		return measures[m.measure].name
	}
	return measures[m.measure].name + "@" + strconv.Itoa(m.k)
}

// byMeasure orders metrics' names as measures does, and then by cut-off.
func byMeasure(a, b string) int {
	x, _ := parseMetric(a)
	y, _ := parseMetric(b)
	return cmp.Or(cmp.Compare(x.measure, y.measure), cmp.Compare(x.k, y.k), strings.Compare(a, b))
}
