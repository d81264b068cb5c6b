package main

import (
	"math/rand/v2"
	"slices"
	"time"

	"ddro/engine/tensor"
)

const (
	limitIn, limitOut = 512, 2048 // t5-small's feed-forward layer
	// Products go through this many matrices in turn, as large together as the model, so that the
	// weights come from where the model's do and not from a nearer cache.
	limitMatrices = 48
)

// The rows of a one-token pass, of 10 and of 100 beams, and of a training step.
var limitRows = []int{1, 10, 100, 1024}

// A limit is how fast this machine multiplies with nothing else to do, by libtorch's product or by ours on
// packed weights, whichever is faster.
type limit struct {
	Precision string
	GFLOPs    []float64 // a second, for each of limitRows
	Libtorch  []float64 // the same, by libtorch's alone
}

// weightsASecond is the rate at which one-row products get their weights from memory.
func (l limit) weightsASecond() float64 { return l.GFLOPs[0] * 1e9 / 2 }

// seconds is the least time that some work could take, by its arithmetic or by the weights that it reads.
func (l limit) seconds(c cost) float64 {
	return max(c.FLOPs/1e9/slices.Max(l.GFLOPs), c.Weights/l.weightsASecond())
}

func measureLimits(device tensor.Device, budget float64) ([]limit, error) {
	var limits []limit
	for _, precision := range precisions(device) {
		limits = append(limits, limit{Precision: precision})
	}
	random := rand.New(rand.NewPCG(0, 0))
	values := make([]float32, limitIn*limitOut)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	for i := range limits {
		err := tensor.Run(func() error {
			kind := types[limits[i].Precision]
			weights := func(form func(*tensor.Tensor) *tensor.Tensor) []*tensor.Tensor {
				all := make([]*tensor.Tensor, limitMatrices)
				for j := range all {
					all[j] = tensor.Scoped(func() *tensor.Tensor { return form(device.Floats(values, limitOut, limitIn)) })
				}
				return all
			}
			packed, share := weights(func(w *tensor.Tensor) *tensor.Tensor { return w.Pack(kind) }), budget/float64(2*len(limits)*len(limitRows))
			var plain []*tensor.Tensor
			if kind != tensor.Int8 { // which libtorch's product does not take
				plain = weights(func(w *tensor.Tensor) *tensor.Tensor { return w.To(kind).Permute(1, 0) })
			}
			for _, rows := range limitRows {
				x, gflop := device.Floats(values[:rows*limitIn], rows, limitIn), float64(2*rows*limitIn*limitOut*limitMatrices)/1e9
				own, libtorch := gflop/quickestPass(packed, func(weight *tensor.Tensor) *tensor.Tensor { return x.Linear(weight, kind) }, share), 0.0
				if plain != nil {
					libtorch = gflop / quickestPass(plain, x.To(kind).MatMul, share)
				}
				limits[i].GFLOPs, limits[i].Libtorch = append(limits[i].GFLOPs, max(own, libtorch)), append(limits[i].Libtorch, libtorch)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return limits, nil
}

func quickestPass(weights []*tensor.Tensor, multiply func(*tensor.Tensor) *tensor.Tensor, budget float64) (quickest float64) {
	for began := time.Now(); quickest == 0 || time.Since(began).Seconds() < budget; {
		start := time.Now()
		for i, weight := range weights {
			tensor.Scoped(func() *tensor.Tensor {
				if product := multiply(weight); i == len(weights)-1 {
					product.Narrow(0, 0, 1).Floats() // which waits for a GPU
				}
				return nil
			})
		}
		if seconds := time.Since(start).Seconds(); quickest == 0 || seconds < quickest {
			quickest = seconds
		}
	}
	return quickest
}
