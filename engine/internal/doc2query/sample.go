// Package doc2query holds what DocT5Query needs beside a model: top-k sampling, and the folder in
// which generated queries are kept.
package doc2query

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Sample draws a token from the softmax of the k highest logits. It reports false if they are not numbers.
func Sample(logits []float32, k int, random *rand.Rand) (token int32, ok bool) {
	top := make([]int32, 0, k+1) // highest first
	floor := float32(math.Inf(-1))
	for token, logit := range logits {
		if logit > floor {
			at := len(top)
			for at > 0 && logits[top[at-1]] < logit {
				at--
			}
			top = slices.Insert(top, at, int32(token))
			if len(top) >= k {
				top, floor = top[:k], logits[top[k-1]]
			}
		}
	}
	weight := func(token int32) float64 { return math.Exp(float64(logits[token] - logits[top[0]])) }
	total := 0.0
	for _, token := range top {
		total += weight(token)
	}
	left := random.Float64() * total
	for _, token = range top {
		left -= weight(token)
		if left < 0 {
			break
		}
	}
	return token, total >= 1
}
