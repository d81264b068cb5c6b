package sentence

import (
	"slices"
	"testing"

	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
)

func TestEmbeddingGoesOnWhenMemoryRunsOut(t *testing.T) {
	tensortest.Mock(t)
	tensortest.NoLeaks(t)
	e, err := LoadEmbedder(fixtures+"encoder", exact(t))
	tensortest.Must(t, err)
	defer e.Close()
	encode := func() []float32 {
		vectors, err := e.Encode(t.Context(), Document, slices.Repeat([]string{"a moon", "lakes of methane and ethane", "ice"}, 8))
		tensortest.Must(t, err)
		return vectors
	}
	var want []float32
	tensor.LimitMock(tensortest.Needs(func() { want = encode() }) / 5)
	tensortest.Near(t, "vectors", encode(), want, 1e-5)
}
