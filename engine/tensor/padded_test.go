package tensor

import (
	"slices"
	"testing"

	"ddro/engine/tensor/internal/native"
)

func TestCuDNNAttentionIsOff(t *testing.T) {
	onThread(func() {
		if native.CuDNNAttention() {
			t.Error("libtorch may choose it")
		}
	})
}

// A bias that CUDA's attention can take as it is has the products' type, and aligned rows that each see a key.
func TestABiasSuitsCUDAAndIsNotUploadedPairByPair(t *testing.T) {
	const length, heads = 301, 2
	long, short := rowsBetween(0, length), rowsBetween(length, length+3)
	diagonal := func(rows []int32) Group {
		buckets := slices.Repeat([]int16{Hidden}, len(rows)*len(rows))
		for i := range rows {
			buckets[i*len(rows)+i] = 1
		}
		return Group{Queries: rows, Keys: rows, Buckets: buckets}
	}
	for name, pattern := range map[string]func(table *Tensor) Pattern{
		"relative": func(table *Tensor) Pattern {
			return Mock.Relative([][]int32{long, short}, func(int) int16 { return 1 }, table, heads, BFloat16)
		},
		"tree": func(table *Tensor) Pattern {
			return Mock.Pattern([]Group{diagonal(long), diagonal(short)}, table, heads, BFloat16)
		},
		"whole": func(*Tensor) Pattern { return Mock.Sequences([]int{length, 3}, []int{length, 3}, heads, BFloat16) },
	} {
		err := Run(func() error {
			table, before := Mock.Zeros(Float32, 2, heads), counts
			p := pattern(table).(*padded)
			if uploads, bytes := counts.Uploads-before.Uploads, counts.UploadBytes-before.UploadBytes; uploads != 1 || bytes > 100*length {
				t.Errorf("%s: %d uploads, of %d bytes", name, uploads, bytes)
			}
			if p.bias.Type() != BFloat16 || p.bias.Shape()[3] != 304 {
				t.Errorf("%s: the bias has the type %d and the shape %v", name, p.bias.Type(), p.bias.Shape())
			}
			for row := range slices.Chunk(p.bias.Floats(), p.width) {
				if slices.Max(row) != 0 {
					t.Errorf("%s: a row sees no key", name)
					break
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
