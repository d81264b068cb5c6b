package main

import (
	"math"
	"strings"
	"unicode"

	"ddro/engine/corpus"
	"ddro/engine/train"
)

const embeddingWidth = 4 * parts

// project embeds each document as a seeded random projection of its tf-idf vector, of unit length.
// It stands in for an encoder, which would take longer than the whole benchmark.
func project(c *corpus.Corpus) []float32 {
	words := func(doc int) []string {
		d := c.Document(doc)
		return strings.FieldsFunc(strings.ToLower(d.Title+" "+d.Text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	frequency, lastIn := map[string]int{}, map[string]int{}
	for doc := range c.Len() {
		for _, word := range words(doc) {
			if lastIn[word] != doc+1 {
				frequency[word], lastIn[word] = frequency[word]+1, doc+1
			}
		}
	}
	vectors := make([]float32, 0, c.Len()*embeddingWidth)
	for doc := range c.Len() {
		var sum [embeddingWidth]float64
		for _, word := range words(doc) {
			direction, idf := train.Random(0, word), math.Log(float64(c.Len())/float64(frequency[word]))
			for i := range sum {
				sum[i] += idf * (direction.Float64() - 0.5)
			}
		}
		length := math.SmallestNonzeroFloat32
		for _, value := range sum {
			length = math.Hypot(length, value)
		}
		for _, value := range sum {
			vectors = append(vectors, float32(value/length))
		}
	}
	return vectors
}
