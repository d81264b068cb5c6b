package models

import (
	"gonum.org/v1/gonum/blas/blas32"

	"ddro/engine/lowrank"
)

// A projection is fitted to at most this many words. They are the vocabulary's first, so their vectors are cached.
const projectedWords = 4096

// A projection takes an encoder's vectors to the part of a model's that they started. The model does not
// store it, so it is fitted to the words that the model has.
type projection struct {
	encoder  Encoder
	axes     lowrank.Vectors
	meanWord []float32
	offset   []float32 // what meanWord is taken to
}

// fitProjection takes words, their idf, and the encoder's part of their vectors in the model.
func fitProjection(e Encoder, words []string, idf []float32, parts lowrank.Vectors) (p projection, err error) {
	embedded, err := e.Words(words)
	if err != nil {
		return p, err
	}
	vectors := lowrank.Vectors{Length: e.Width, Values: embedded}
	for i := range words {
		scale(vectors.At(i), float64(idf[i]))
	}
	p = projection{encoder: e, meanWord: takeOffMean(vectors, idf), offset: takeOffMean(parts, idf)}
	p.axes, err = lowrank.Regress(vectors, parts)
	return p, err
}

// takeOffMean finds the vector whose multiples by the weights are nearest to the vectors, and subtracts those.
func takeOffMean(vectors lowrank.Vectors, weights []float32) []float32 {
	mean, total := make([]float32, vectors.Length), blas32.Dot(asVector(weights), asVector(weights))
	for i, weight := range weights {
		addScaled(mean, weight/total, vectors.At(i))
	}
	for i, weight := range weights {
		addScaled(vectors.At(i), -weight, mean)
	}
	return mean
}

// words gives the part that new words start with.
func (p projection) words(words []string, idf []float32) (lowrank.Vectors, error) {
	embedded, err := p.encoder.Words(words)
	if err != nil {
		return lowrank.Vectors{}, err
	}
	vectors := lowrank.Vectors{Length: p.encoder.Width, Values: embedded}
	for i := range words {
		addScaled(vectors.At(i), -1, p.meanWord)
	}
	parts, err := lowrank.Products(vectors, p.axes)
	for i, weight := range idf {
		addScaled(parts.At(i), 1, p.offset)
		scale(parts.At(i), float64(weight))
	}
	return parts, err
}

// documents gives each document's part but for a factor and an offset, which words cannot tell.
func (p projection) documents() (meaning, error) {
	documents, err := lowrank.Products(lowrank.Vectors{Length: p.encoder.Width, Values: p.encoder.Documents}, p.axes)
	return meaning{documents: documents}, err
}

// fitLine finds the factor and the offset that take each of x nearest to the same of y. It changes both.
func fitLine(x, y lowrank.Vectors) (factor float32, offset []float32) {
	ones := make([]float32, x.Len())
	for i := range ones {
		ones[i] = 1
	}
	meanX, offset := takeOffMean(x, ones), takeOffMean(y, ones)
	if spread := blas32.Dot(asVector(x.Values), asVector(x.Values)); spread > 0 {
		factor = blas32.Dot(asVector(x.Values), asVector(y.Values)) / spread
	}
	addScaled(offset, -factor, meanX)
	return factor, offset
}
