package teach

import (
	"math"
	"slices"

	"ddro/engine/t5"
	"ddro/engine/tensor"
)

const (
	// A step moves the rarest word's embedding by at most this share of its length.
	stride = 0.06
	// A word whose gradient has of late been under this share of the largest moves less in proportion.
	faint = 0.2
	// What counts as the largest falls by this factor at each step, so that steps keep their length as gradients fade.
	forgetting = 0.8
)

// words descends on a few rows of the embedding table. Steps are relative to a row's length, so one
// stride suits any model, and there is no momentum to carry a word past what its lesson needs.
type words struct {
	model  *t5.Model
	tokens []int64
	rarity []float64
	rows   []float32 // [tokens, width]
	peak   []float64 // by token: the largest gradient of late, times the row's length
}

func newWords(model *t5.Model, tokens []int64, rarity []float64) (*words, error) {
	w := &words{model: model, tokens: tokens, rarity: rarity, peak: make([]float64, len(tokens))}
	return w, tensor.Run(func() error {
		w.rows = model.Embedding().Rows(model.Device.Ints(tokens)).Floats()
		return nil
	})
}

// step takes one on the gradient that has gathered, and clears it. As restraint falls from 1 to 0, common
// words come to move as freely as rare ones.
func (w *words) step(restraint float64) error {
	var gradients []float32
	err := tensor.Run(func() error {
		gathered := w.model.Embedding().Gradient()
		gradients = gathered.Rows(w.model.Device.Ints(w.tokens)).Floats()
		zeros := w.model.Device.Zeros(tensor.Float32, 1, w.model.Width)
		for _, token := range w.tokens {
			gathered.Narrow(0, int(token), 1).Assign(zeros)
		}
		return nil
	})
	if err != nil {
		return err
	}
	row := func(values []float32, i int) []float32 { return values[i*w.model.Width:][:w.model.Width] }
	for i := range w.tokens {
		w.peak[i] = max(forgetting*w.peak[i], length(row(gradients, i))*length(row(w.rows, i)))
	}
	floor := max(faint*slices.Max(w.peak), math.SmallestNonzeroFloat32)
	for i := range w.tokens {
		values := row(w.rows, i)
		size := length(values)
		rate := stride * math.Pow(w.rarity[i], 2*restraint) * size * size / max(w.peak[i], floor)
		for j, gradient := range row(gradients, i) {
			values[j] -= float32(rate * float64(gradient))
		}
	}
	return w.set(w.rows)
}

func (w *words) set(rows []float32) error {
	return tensor.Run(func() error {
		w.model.SetRows(w.model.Embedding(), w.tokens, rows)
		return nil
	})
}

func length(values []float32) float64 {
	sum := 0.0
	for _, value := range values {
		sum += float64(value) * float64(value)
	}
	return math.Sqrt(sum)
}
