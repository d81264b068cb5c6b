package main

import (
	"math/rand/v2"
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

// A limit is how fast libtorch multiplies on this machine, with nothing else to do.
type limit struct {
	Precision string
	GFLOPs    []float64 // a second, for each of limitRows
}

// weightsASecond is the rate at which one-row products get their weights from memory.
func (l limit) weightsASecond() float64 { return l.GFLOPs[0] * 1e9 / 2 }

func measureLimits(device tensor.Device, budget float64) ([]limit, error) {
	limits, kinds := []limit{{Precision: "fp32"}}, []tensor.Type{tensor.Float32, tensor.BFloat16}
	if device.HasBFloat16() {
		limits = append(limits, limit{Precision: "bf16"})
	}
	random := rand.New(rand.NewPCG(0, 0))
	values := make([]float32, limitIn*limitOut)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	for i := range limits {
		err := tensor.Run(func() error {
			matrix := func(rows int) *tensor.Tensor {
				return tensor.Scoped(func() *tensor.Tensor { return device.Floats(values[:rows*limitIn], rows, limitIn).To(kinds[i]) })
			}
			weights := make([]*tensor.Tensor, limitMatrices)
			for j := range weights {
				weights[j] = matrix(limitOut)
			}
			for _, rows := range limitRows {
				seconds := quickestPass(matrix(rows), weights, budget/float64(len(limits)*len(limitRows)))
				limits[i].GFLOPs = append(limits[i].GFLOPs, float64(2*rows*limitIn*limitOut*limitMatrices)/seconds/1e9)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return limits, nil
}

func quickestPass(x *tensor.Tensor, weights []*tensor.Tensor, budget float64) (quickest float64) {
	for began := time.Now(); quickest == 0 || time.Since(began).Seconds() < budget; {
		start := time.Now()
		for i, weight := range weights {
			tensor.Scoped(func() *tensor.Tensor {
				if product := x.Linear(weight, x.Type()); i == len(weights)-1 {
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
