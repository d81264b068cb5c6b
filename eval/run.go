package eval

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Hit is a retrieved document. A higher score is better.
type Hit struct {
	Doc   string  `json:"doc"`
	Score float64 `json:"score"`
}

// Run holds a system's hits for each query id. As in trec_eval, their rank is
// given by their scores, and ties are broken by descending document id.
type Run map[string][]Hit

func byRank(a, b Hit) int {
	if order := cmp.Compare(b.Score, a.Score); order != 0 {
		return order
	}
	return strings.Compare(b.Doc, a.Doc)
}

// ranked returns a query's hits in rank order, leaving the run as it is.
func (r Run) ranked(query string) ([]Hit, error) {
	hits := r[query]
	seen := make(map[string]bool, len(hits))
	for _, hit := range hits {
		if math.IsNaN(hit.Score) {
			return nil, fmt.Errorf("document %.80q has no rank for query %.80q: its score is NaN", hit.Doc, query)
		}
		if seen[hit.Doc] {
			return nil, fmt.Errorf("document %.80q is ranked twice for query %.80q: keep one", hit.Doc, query)
		}
		seen[hit.Doc] = true
	}
	if !slices.IsSortedFunc(hits, byRank) {
		hits = slices.SortedFunc(slices.Values(hits), byRank)
	}
	return hits, nil
}

// Write writes the run in TREC's form, queries sorted by id and hits by rank,
// with scores that give the same order as float64 and as float32. Whitespace in
// the tag becomes an underscore. An id that the form cannot hold is an error, and nothing is written.
func (r Run) Write(w io.Writer, tag string) error {
	tag = cmp.Or(strings.Join(strings.FieldsFunc(strings.ToValidUTF8(tag, "_"), breaksColumn), "_"), "run")
	queries := slices.Sorted(maps.Keys(r))
	rankings := make([][]Hit, len(queries))
	for i, query := range queries {
		if strings.HasPrefix(query, "#") {
			return fmt.Errorf("a TREC run cannot hold the query id %.80q, since # begins a comment there: rename the query", query)
		}
		if err := checkID("query", query); err != nil {
			return err
		}
		var err error
		rankings[i], err = r.ranked(query)
		if err != nil {
			return err
		}
		for _, hit := range rankings[i] {
			if err := checkID("document", hit.Doc); err != nil {
				return err
			}
		}
	}
	out := bufio.NewWriter(w)
	for i, query := range queries {
		for j, hit := range orderedInFloat32(rankings[i]) {
			fmt.Fprintf(out, "%s Q0 %s %d %s %s\n", query, hit.Doc, j+1, strconv.FormatFloat(hit.Score, 'g', -1, 64), tag)
		}
	}
	return out.Flush()
}

// orderedInFloat32 lowers each score that pytrec_eval, which rounds scores to float32, would
// rank above the hit before it. The new score is the next float32 below that hit's.
func orderedInFloat32(hits []Hit) []Hit {
	rounded := func(hit Hit) Hit { return Hit{hit.Doc, float64(float32(hit.Score))} }
	hits = slices.Clone(hits)
	for i := 1; i < len(hits); i++ {
		above := hits[i-1]
		if byRank(above, hits[i]) < 0 && byRank(rounded(above), rounded(hits[i])) < 0 {
			continue
		}
		lower := float64(math.Nextafter32(float32(above.Score), float32(math.Inf(-1))))
		if math.IsInf(lower, -1) { // beyond float32's range only float64 can keep the order
			lower = math.Nextafter(above.Score, lower)
		}
		hits[i].Score = min(hits[i].Score, lower)
	}
	return hits
}

func breaksColumn(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\ufeff' }

func checkID(kind, id string) error {
	if id == "" || !utf8.ValidString(id) || strings.ContainsFunc(id, breaksColumn) {
		return fmt.Errorf("a TREC run cannot hold the %s id %.80q: use ids that are not empty and have no whitespace or control characters", kind, id)
	}
	return nil
}
