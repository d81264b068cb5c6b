package tensor

import (
	"slices"

	"ddro/engine/tensor/internal/native"
)

// PickLogSoftmax gives some elements of a matrix's LogSoftmax, by their places in the whole.
func (t *Tensor) PickLogSoftmax(places []int64) *Tensor {
	index := t.Device().Ints(places)
	if !t.Device().fuses() {
		return t.LogSoftmax().Reshape(-1).Rows(index)
	}
	t.needShape(1, t.Shape()[1])
	needBelow(places, elements(t.Shape()))
	return adopt(native.PickLogSoftmax(t.fp32(), index.raw()))
}

// Choices gives, end to end, each row's log-softmax over its products with its own rows of a table. Row i's
// are tokens[starts[i]:starts[i+1]], and not none. The table is a weight. It is nil where there is no kernel for it.
func (t *Tensor) Choices(table *Tensor, tokens, starts []int64) *Tensor {
	if !t.Device().fuses() {
		return nil
	}
	t.needShape(0, table.Shape()[1])
	needBelow(tokens, table.Shape()[0])
	if rows := t.Shape()[0]; len(starts) != rows+1 || starts[rows] != int64(len(tokens)) {
		fail("tensor: %d starts for %d rows and %d tokens", len(starts), rows, len(tokens))
	}
	return adopt(native.Choices(t.fp32(), table.fp32(), tokens, starts))
}

// needBelow guards the fused kernels, which trust their indexes.
func needBelow(indexes []int64, size int) {
	if at := slices.IndexFunc(indexes, func(i int64) bool { return i < 0 || i >= int64(size) }); at >= 0 {
		fail("tensor: the index %d is not below %d", indexes[at], size)
	}
}
