package tensor

import "ddro/engine/tensor/internal/native"

// AdamW is PyTorch's optimiser, with its default betas, as one fused call.
type AdamW struct {
	Weights        []*Tensor
	Means, Squares []*Tensor // its whole state, but for the step
	Epsilon        float64
}

// NewAdamW keeps its state in the store.
func NewAdamW(store *Store, weights []*Tensor) *AdamW {
	a := &AdamW{Weights: weights, Epsilon: 1e-8}
	for _, weight := range weights {
		a.Means = append(a.Means, store.Keep(weight.Device().Zeros(Float32, weight.Shape()...)))
		a.Squares = append(a.Squares, store.Keep(weight.Device().Zeros(Float32, weight.Shape()...)))
	}
	return a
}

// Step updates each weight at its own rate, clears the gradients, and returns the norm that they had
// before clipping. Steps count from 1, and a clip of 0 is none.
func (a *AdamW) Step(step int, rates []float64, decay, clip float64) *Tensor {
	if len(rates) != len(a.Weights) {
		fail("tensor: %d learning rates for %d weights", len(rates), len(a.Weights))
	}
	d := a.Weights[0].Device()
	return d.adopt(native.AdamW(d.handles(a.Weights), d.handles(a.Means), d.handles(a.Squares), rates, step, decay, clip, a.Epsilon))
}

func (d Device) handles(tensors []*Tensor) []native.Handle {
	out := make([]native.Handle, len(tensors))
	for i, t := range tensors {
		out[i] = native.Handle(d.handle(t))
	}
	return out
}
