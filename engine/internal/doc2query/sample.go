// Package doc2query holds what DocT5Query needs beside a model: top-k sampling, and the folder in
// which generated queries are kept.
package doc2query

import (
	"math"
	"math/rand/v2"
)

// Sample draws from the softmax of some logits, of which the first is the highest, and gives its
// choice's place among them. It reports false if they are not numbers.
func Sample(logits []float32, random *rand.Rand) (place int, ok bool) {
	weight := func(place int) float64 { return math.Exp(float64(logits[place] - logits[0])) }
	total := 0.0
	for place := range logits {
		total += weight(place)
	}
	left := random.Float64() * total
	for place = range logits {
		left -= weight(place)
		if left < 0 {
			break
		}
	}
	return place, total >= 1
}
