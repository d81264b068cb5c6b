package pairs

import (
	"math/rand/v2"
	"slices"

	"ddro/engine/bm25"
	"ddro/engine/corpus"
)

// Bands samples from BM25's ranking, as the paper does.
func Bands(index *bm25.Index, queries []corpus.Query) Negatives {
	return func(query, n int, barred func(int) bool, random *rand.Rand) []int {
		return index.Negatives(queries[query].Text, n, barred, random)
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
