package models

import (
	"time"

	"ddro/engine/t5"
	"ddro/engine/tensor"
)

// FLOPS times a large matrix product, for about a tenth of a second, and gives the best of its tries.
func FLOPS(options t5.Options) (best float64, err error) {
	const rows, width = 1024, 512
	err = tensor.Run(func() error {
		x, weight := options.Device.Zeros(tensor.Float32, rows, width).Shift(1), options.Device.Zeros(tensor.Float32, width, width).Shift(1)
		for began := time.Now(); best == 0 || time.Since(began) < 100*time.Millisecond; {
			start := time.Now()
			tensor.Scoped(func() *tensor.Tensor {
				x.Linear(weight, options.Precision).Narrow(0, 0, 1).Floats() // which waits for a GPU
				return nil
			})
			best = max(best, 2*rows*width*width/time.Since(start).Seconds())
		}
		return nil
	})
	return best, err
}
