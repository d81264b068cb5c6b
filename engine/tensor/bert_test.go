package tensor

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

// forwardBothWays runs a layer that has no gradient through the fused kernels and through libtorch's operations.
func forwardBothWays(t *rapid.T, layer func(normal func(shape ...int) *Tensor) *Tensor) {
	defer func(was bool) { fusing = was }(fusing)
	SetThreads(2)
	spread := rapid.SampledFrom([]float64{0.1, 1, 3}).Draw(t, "spread")
	var results [2][]float32
	for way, fuse := range []bool{fusing, false} {
		fusing = fuse
		random := rand.New(rand.NewPCG(1, 2))
		normal := func(shape ...int) *Tensor {
			values := make([]float32, elements(shape))
			for i := range values {
				values[i] = float32(random.NormFloat64() * spread)
			}
			return CPU.Floats(values, shape...)
		}
		if err := Run(func() error { results[way] = layer(normal).Floats(); return nil }); err != nil {
			t.Fatal(err)
		}
	}
	for i, want := range results[1] {
		if got := results[0][i]; !(math.Abs(float64(got-want)) <= 2e-5*spread*spread+1e-6) {
			t.Fatalf("element %d: the kernel gives %v, and libtorch %v", i, got, want)
		}
	}
}

func TestTheExactGELUIsLibtorchs(t *testing.T) {
	needKernels(t)
	rapid.Check(t, func(t *rapid.T) {
		rows, width := rapid.IntRange(1, 70).Draw(t, "rows"), rapid.IntRange(1, 70).Draw(t, "width")
		forwardBothWays(t, func(normal func(...int) *Tensor) *Tensor { return normal(rows, width).ExactGELU() })
	})
}

func TestAffineIsLibtorchs(t *testing.T) {
	needKernels(t)
	defer func(was bool) { ownProductsPay = was }(ownProductsPay)
	ownProductsPay = true
	rapid.Check(t, func(t *rapid.T) {
		rows, out := size(t, "rows"), 16*rapid.IntRange(1, 9).Draw(t, "out")
		in := rapid.SampledFrom([]int{1, 33, 384, 769}).Draw(t, "in")
		forwardBothWays(t, func(normal func(...int) *Tensor) *Tensor {
			x := normal(rows, in).Scale(1 / math.Sqrt(float64(in)))
			return x.Affine(normal(out, in).Pack(Float32), normal(out), Float32)
		})
	})
}

func TestAttentionOverWholeSequencesIsLibtorchs(t *testing.T) {
	needKernels(t)
	rapid.Check(t, func(t *rapid.T) {
		count, heads := rapid.IntRange(1, 4).Draw(t, "sequences"), rapid.IntRange(1, 3).Draw(t, "heads")
		inner := heads * rapid.SampledFrom([]int{1, 6, 32}).Draw(t, "size")
		lengths := rapid.SliceOfN(rapid.IntRange(1, 50), count, count)
		queries, keys := lengths.Draw(t, "queries"), lengths.Draw(t, "keys")
		forwardBothWays(t, func(normal func(...int) *Tensor) *Tensor {
			q, kv := normal(int(starts(queries)[count]), inner), normal(int(starts(keys)[count]), 2*inner)
			return CPU.Sequences(queries, keys, heads, Float32).Attend(q, kv, 0)
		})
	})
}
