package pairs

import (
	"math/rand/v2"
	"slices"

	"ddro/engine/bm25"
	"ddro/engine/corpus"
	"ddro/eval"
)

// Bands samples from a system's rankings, as the paper does from BM25's.
func Bands(rankings eval.Run, queries []corpus.Query, c *corpus.Corpus) Negatives {
	return func(query, n int, barred func(int) bool, random *rand.Rand) []int {
		var hits []bm25.Hit
		for _, hit := range rankings[queries[query].ID] {
			if doc, known := c.Index(hit.Doc); known {
				hits = append(hits, bm25.Hit{Doc: doc, Score: hit.Score})
			}
		}
		return bm25.SampleBands(hits, c.Len(), n, barred, random)
	}
}

// First takes each query's first candidates, such as the top of the reference's own beam.
func First(candidates [][]int) Negatives {
	return func(query, n int, barred func(int) bool, _ *rand.Rand) []int {
		allowed := slices.DeleteFunc(slices.Clone(candidates[query]), barred)
		return allowed[:min(n, len(allowed))]
	}
}

// Random samples from the whole corpus.
func Random(documents int) Negatives {
	return func(_, n int, barred func(int) bool, random *rand.Rand) []int {
		var docs []int
		for tried := map[int]bool{}; len(docs) < n && len(tried) < documents; {
			doc := random.IntN(documents)
			if !tried[doc] && !barred(doc) {
				docs = append(docs, doc)
			}
			tried[doc] = true
		}
		return docs
	}
}
