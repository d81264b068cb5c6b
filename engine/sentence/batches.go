package sentence

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"ddro/engine/tensor"
	"ddro/engine/text"
)

// sortedTogether is how many texts are tokenised and sorted by length at a time.
const sortedTogether = 4096

// batchTokens is the size of a batch: on a CPU, one whose activations stay in the cache.
func batchTokens(device tensor.Device) int {
	return device.Batch(576*min(runtime.GOMAXPROCS(0), 16), 1<<15)
}

// batched takes count inputs through forward, which gives a row for each, and returns the rows in
// order. A batch has inputs of like lengths, since a GPU's attention pads them.
func batched(ctx context.Context, device tensor.Device, count int, input func(i int) text.Input,
	forward func([]text.Input) *tensor.Tensor,
) (rows []float32, err error) {
	budget := batchTokens(device)
	for first := 0; first < count; first += sortedTogether {
		var pending []numbered
		for i := first; i < min(count, first+sortedTogether); i++ {
			pending = append(pending, numbered{input(i), i})
		}
		slices.SortStableFunc(pending, func(a, b numbered) int { return len(b.IDs) - len(a.IDs) })
		for len(pending) > 0 {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			batch := pending[:min(len(pending), max(1, budget/len(pending[0].IDs)))]
			values, err := runBatch(batch, forward)
			if errors.Is(err, tensor.ErrOutOfMemory) && len(batch) > 1 {
				budget = len(batch) / 2 * len(batch[0].IDs)
				continue
			} else if err != nil {
				return nil, err
			}
			width := len(values) / len(batch)
			if rows == nil {
				rows = make([]float32, count*width)
			}
			for i, one := range batch {
				copy(rows[one.number*width:], values[i*width:][:width])
			}
			pending = pending[len(batch):]
		}
	}
	return rows, nil
}

// A numbered input remembers its place through the sorting.
type numbered struct {
	text.Input
	number int
}

func runBatch(batch []numbered, forward func([]text.Input) *tensor.Tensor) (values []float32, err error) {
	inputs := make([]text.Input, len(batch))
	for i, one := range batch {
		inputs[i] = one.Input
	}
	err = tensor.Run(func() error {
		values = forward(inputs).Floats()
		return nil
	})
	return values, err
}
