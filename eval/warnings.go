package eval

import (
	"fmt"
	"maps"
	"slices"
)

// Warnings says, in sentences, why Score's figures for a run may mislead: nothing is relevant, no
// ranked document is judged, the run is shallower than a cut-off, all its scores tie, or it
// retrieves queries as documents.
func Warnings(name string, run Run, qrels Qrels, options Options) []string {
	judgedRun := Run{}
	for query := range qrels {
		if len(run[query]) > 0 {
			judgedRun[query] = run[query]
		}
	}
	warnings := []string{nothingRelevant(qrels, options)}
	if len(judgedRun) > 0 {
		warnings = append(warnings, nothingJudged(name, judgedRun, qrels), tooShallow(name, judgedRun, options),
			allTied(name, judgedRun), identicalIDs(name, judgedRun, options))
	}
	return slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" })
}

func nothingRelevant(qrels Qrels, options Options) string {
	level := max(options.Level, 1)
	for _, grades := range qrels {
		for _, grade := range grades {
			if grade >= level {
				return ""
			}
		}
	}
	return fmt.Sprintf("No judgment has a grade of %d or more, so no document is relevant. Check --level, and the order of the qrels' columns.", level)
}

func nothingJudged(name string, run Run, qrels Qrels) string {
	judged := map[string]bool{}
	for _, grades := range qrels {
		for doc := range grades {
			judged[doc] = true
		}
	}
	for _, hits := range run {
		if slices.ContainsFunc(hits, func(hit Hit) bool { return judged[hit.Doc] }) {
			return ""
		}
	}
	if len(judged) == 0 {
		return ""
	}
	return fmt.Sprintf("No document that %s ranks is judged: its ids look like %.40q, and the qrels' like %.40q.",
		name, run[firstKey(run)][0].Doc, firstKey(judged))
}

func tooShallow(name string, run Run, options Options) string {
	depth := 0
	for _, hits := range run {
		depth = max(depth, len(hits))
	}
	metrics, _ := ParseMetrics(options.Metrics...) // Score reports a wrong name.
	cut, _ := Depth(metrics)
	if depth >= cut {
		return ""
	}
	return fmt.Sprintf("%s is shallower than the cut-off of %d: no query has a hit below rank %d, and the empty ranks count as misses.", name, cut, depth)
}

func allTied(name string, run Run) string {
	tied := false
	for _, hits := range run {
		if slices.ContainsFunc(hits, func(hit Hit) bool { return hit.Score != hits[0].Score }) {
			return ""
		}
		tied = tied || len(hits) > 1
	}
	if !tied {
		return ""
	}
	return fmt.Sprintf("In %s, all of a query's hits have one score, so they are ranked by descending id, as in trec_eval.", name)
}

// identicalIDs counts queries whose best hit has their id. Lower down, such a hit is common by
// chance wherever queries and documents are both numbered from 1.
func identicalIDs(name string, run Run, options Options) string {
	if options.IgnoreIdenticalIDs {
		return "Hits that have their query's id are left out."
	}
	count := 0
	for query, hits := range run {
		if slices.MinFunc(hits, byRank).Doc == query {
			count++
		}
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("For %d of its %d queries, %s ranks first the document with the query's own id. BEIR leaves such hits out, as does score --ignore-identical-ids.",
		count, len(run), name)
}

func firstKey[V any](m map[string]V) string { return slices.Min(slices.Collect(maps.Keys(m))) }
