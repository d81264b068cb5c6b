package t5

import (
	"math"
	"math/rand/v2"
	"slices"

	"ddro/engine/tensor"
)

// A BagEditor reads and changes the Bag of a model that NewBagOfWords made, and that may have been trained since.
// It works on a copy of the two tables until Apply.
type BagEditor struct {
	model           *Model
	wiring          wiring
	embedding, head []float32
	headScale       float64 // turns a row of the head into the output's vector, for inputs of scale 1
}

// EditBag needs a trainable model.
func (m *Model) EditBag(seed uint64) (*BagEditor, error) {
	e := &BagEditor{model: m, wiring: wiring{Config: m.Config, bag: Bag{InputScale: 1, OutputScale: headRMS}, random: rand.New(rand.NewPCG(seed, 0))}}
	return e, tensor.Run(func() error {
		e.embedding, e.head = m.embedding.Floats(), m.head.Floats()
		e.headScale = rootMeanSquare(m.decoder.norm.weight.Floats()[:m.BagLength()]) / e.wiring.outputGain()
		return nil
	})
}

func (e *BagEditor) row(table []float32, token int) []float32 {
	return table[token*e.model.Width:][:e.model.Width]
}

// length is the root mean square of the vector that an embedding stands for.
func (e *BagEditor) length(row []float32) float64 {
	return math.Exp(float64(row[len(row)-2]) / rootMeanSquare(row) * e.wiring.lengthGain())
}

// Input gives a token's vector as an input.
func (e *BagEditor) Input(token int) []float32 {
	row := e.row(e.embedding, token)
	direction := row[:e.model.BagLength()]
	if rootMeanSquare(direction) == 0 {
		return slices.Clone(direction)
	}
	return scaled(direction, e.length(row)/rootMeanSquare(direction))
}

// MoveInput changes a token's vector, and keeps what else its embedding has learnt.
func (e *BagEditor) MoveInput(token int, vector []float32) {
	row := e.row(e.embedding, token)
	direction, size := row[:e.model.BagLength()], rootMeanSquare(vector)
	if size == 0 {
		return
	}
	logLength := min(max(math.Log(size), leastLength), -leastLength)
	row[len(row)-2] = float32(logLength / e.wiring.lengthGain() * rootMeanSquare(row))
	copy(direction, scaled(vector, rootMeanSquare(direction)/size))
}

// StartInput gives a token the embedding that NewBagOfWords would. The vector may be nil.
func (e *BagEditor) StartInput(token int, vector []float32) {
	row := e.row(e.embedding, token)
	clear(row)
	e.wiring.bag.Input = func(int) []float32 { return vector }
	e.wiring.embed(token, row)
}

// Output gives a token's vector as an output.
func (e *BagEditor) Output(token int) []float32 {
	return scaled(e.row(e.head, token)[:e.model.BagLength()], e.headScale)
}

// SetOutput changes it. The vector may be nil.
func (e *BagEditor) SetOutput(token int, vector []float32) {
	row := e.row(e.head, token)
	clear(row)
	copy(row, scaled(vector, 1/e.headScale))
}

// Apply writes the changes into the model.
func (e *BagEditor) Apply() error {
	m := e.model
	return tensor.Run(func() error {
		m.embedding.Assign(m.Device.Floats(e.embedding, m.Vocabulary, m.Width))
		m.head.Assign(m.Device.Floats(e.head, m.Vocabulary, m.Width))
		return nil
	})
}

func scaled(values []float32, factor float64) []float32 {
	result := make([]float32, len(values))
	for i, value := range values {
		result[i] = value * float32(factor)
	}
	return result
}
