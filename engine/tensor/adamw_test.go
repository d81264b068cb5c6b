package tensor_test

import (
	"testing"

	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
)

func TestAdamWMatchesPyTorch(t *testing.T) {
	f := tensortest.JSON[struct {
		Start  [][]float32
		Rates  []float64
		Slopes [][][]float32 // [step][weight]: the gradients
		Cases  []struct {
			Decay, Clip    float64
			Norms, Weights []float32
		}
	}](t, "testdata/adamw.json")
	device := tensortest.Device(t)
	tensortest.NoLeaks(t)
	for _, want := range f.Cases {
		var store tensor.Store
		var adamw *tensor.AdamW
		tensortest.Must(t, tensor.Run(func() error {
			var weights []*tensor.Tensor
			for _, values := range f.Start {
				weights = append(weights, store.Keep(device.Floats(values, 4, 5).Trainable()))
			}
			adamw = tensor.NewAdamW(&store, weights)
			return nil
		}))
		var norms []float32
		for step, slopes := range f.Slopes {
			tensortest.Must(t, tensor.Differentiate(func() error {
				for i, weight := range adamw.Weights {
					weight.Permute(1, 0).Mul(device.Floats(slopes[i], 4, 5).Permute(1, 0)).Total().Backward()
				}
				norms = append(norms, adamw.Step(step+1, f.Rates, want.Decay, want.Clip).Floats()...)
				return nil
			}))
		}
		tensortest.Near(t, "norms", norms, want.Norms, 1e-5)
		tensortest.Near(t, "weights", tensortest.Floats(t, func() *tensor.Tensor { return tensor.Concat(adamw.Weights...) }), want.Weights, 1e-5)
		store.Close()
	}
}
