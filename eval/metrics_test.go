package eval

import (
	"fmt"
	"slices"
	"testing"
)

func TestOtherToolsSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"R@100":   {"Recall@100", "recall_100", "recall.100", "recall_at_100", " r@100"},
		"nDCG@10": {"NDCG@10", "ndcg_cut_10", "ndcg_cut.10", "ndcg_at_10"},
		"MRR":     {"recip_rank", "RR"},
		"MRR@10":  {"RR@10", "mrr_at_10"},
		"MAP":     {"map", "AP"},
		"MAP@100": {"map_cut_100", "AP@100"},
		"P@5":     {"P_5", "P.5", "Precision@5"},
		"Hits@1":  {"hits@1", "success_1", "hit_rate@1", "Accuracy@1"},
	} {
		if got, err := ParseMetrics(spellings...); err != nil || !slices.Equal(got, []string{want}) {
			t.Errorf("%q gives %q, %v; want %s", spellings, got, err, want)
		}
	}
	contains(t, fmt.Sprint(ParseMetrics("ndcg_cut.5", "10", "map")), "[nDCG@5 nDCG@10 MAP] <nil>")
	for _, spelling := range []string{"ndcg_cut", "recall", "MRR@", "P@x", "P_0"} {
		_, err := ParseMetrics(spelling)
		contains(t, fmt.Sprint(err), "needs a cut-off")
	}
}

func TestDepth(t *testing.T) {
	contains(t, fmt.Sprint(Depth(Metrics)), "10 false")
	contains(t, fmt.Sprint(Depth([]string{"MAP", "recall_100", "P@5"})), "100 true")
}

func TestHitsIsNotRecall(t *testing.T) {
	system := must(Score("s", Run{"q": {{"a", 2}, {"b", 1}}}, Qrels{"q": {"a": 1, "b": 1}}, Options{Metrics: []string{"Hits@1", "R@1"}}))
	near(t, "Hits@1", system.Metrics["Hits@1"], 1, 0)
	near(t, "R@1", system.Metrics["R@1"], 0.5, 0)
}
