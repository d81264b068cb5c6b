package eval

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Metrics names the metrics that are reported by default, in order. All need only ten ranks.
var Metrics = []string{"MRR@10", "R@1", "R@5", "R@10", "P@10", "nDCG@10", "MAP@10"}

// ParseMetrics gives metrics the names that tables and JSON use, in the order given and each
// once: ndcg_cut_10 becomes nDCG@10. No names give the default Metrics.
func ParseMetrics(spellings ...string) ([]string, error) {
	if len(spellings) == 0 {
		return slices.Clone(Metrics), nil
	}
	var names []string
	var m metric
	for _, spelling := range spellings {
		if _, err := strconv.Atoi(spelling); err == nil && names != nil && m.k != uncut { // trec_eval's P.5,10
			spelling = measures[m.measure].name + "@" + spelling
		}
		var err error
		m, err = parseMetric(spelling)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(names, m.String()) {
			names = append(names, m.String())
		}
	}
	return names, nil
}

// Depth returns the deepest cut-off among metrics, and whether one of them, such as MAP, has
// none and so reads a whole ranking. Names that ParseMetrics refuses are passed over.
func Depth(metrics []string) (deepest int, whole bool) {
	for _, name := range metrics {
		m, err := parseMetric(name)
		switch {
		case err != nil:
		case m.k == uncut:
			whole = true
		default:
			deepest = max(deepest, m.k)
		}
	}
	return deepest, whole
}

const uncut = math.MaxInt

// A metric is a measure with its cut-off.
type metric struct {
	measure int // index in measures
	k       int
}

// cutOff matches the "@10" of BEIR, the "_10" and ".10" of trec_eval, and the "_at_10" of MTEB.
var cutOff = regexp.MustCompile(`(?:@(.*)|(?:_at_|_|\.)(\d+))$`)

// parseMetric reads a name such as nDCG@10 or ndcg_cut_10, in any letter case.
func parseMetric(name string) (metric, error) {
	spelling := strings.ToLower(strings.TrimSpace(name))
	cut := cutOff.FindStringSubmatch(spelling)
	if cut != nil {
		spelling = strings.TrimSuffix(spelling, cut[0])
	}
	at := slices.IndexFunc(measures, func(m measure) bool {
		return strings.EqualFold(m.name, spelling) || slices.Contains(m.spellings, spelling)
	})
	if at < 0 {
		return metric{at, uncut}, fmt.Errorf("unknown metric %q: use one of %s", name, knownMetrics())
	}
	if cut == nil && !measures[at].needsCut && !strings.HasSuffix(spelling, "_cut") {
		return metric{at, uncut}, nil
	}
	if cut != nil {
		if k, err := strconv.Atoi(cut[1] + cut[2]); err == nil && k >= 1 {
			return metric{at, k}, nil
		}
	}
	return metric{at, uncut}, fmt.Errorf("the metric %q needs a cut-off of 1 or more, as in %s@10", name, measures[at].name)
}

func knownMetrics() string {
	var known []string
	for _, m := range measures {
		if !m.needsCut {
			known = append(known, m.name)
		}
		known = append(known, m.name+"@k")
	}
	return strings.Join(known, ", ")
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
