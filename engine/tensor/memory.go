package tensor

import (
	"errors"

	"ddro/engine/tensor/internal/native"
)

// PeakBytes is the most memory that a GPU's tensors have held since the last call. It waits for
// nothing, and is called outside any scope. It is 0 for the CPU, and where libtorch cannot tell.
func (d Device) PeakBytes() (bytes int64) {
	onThread(func() {
		switch {
		case d == Mock:
			bytes, mock.peak = mock.peak, mock.held
		case d >= CUDA:
			bytes, _ = native.GPUPeak(int(d))
		}
	})
	return bytes
}

// Batch picks a batch's size. A CPU wants one that stays in its cache. A GPU takes as long to launch a
// small operation as a large one, and so wants far more.
func (d Device) Batch(onCPU, onGPU int) int {
	if d == CPU {
		return onCPU
	}
	return onGPU
}

// InBatches has work take count items in order, size at a time. A batch for which memory runs out is
// tried again at half its size, which then holds for the rest. So work must keep nothing when it fails.
func InBatches(count, size int, work func(from, to int) error) error {
	for from := 0; from < count; {
		to := min(from+max(size, 1), count)
		switch err := work(from, to); {
		case err == nil:
			from = to
		case errors.Is(err, ErrOutOfMemory) && to-from > 1:
			size = (to - from + 1) / 2
		default:
			return err
		}
	}
	return nil
}
