package tensor

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ddro/engine/tensor/internal/native"
)

// bothWays runs a layer and its gradients through the fused kernels and through libtorch's operations.
func bothWays(t *rapid.T, tolerance float64, shapes [][2]int, layer func(inputs []*Tensor) *Tensor) {
	defer func(was bool) { fusing = was }(fusing)
	SetThreads(2)
	var results [2][][]float32
	for way, fuse := range []bool{fusing, false} {
		fusing = fuse
		random := rand.New(rand.NewPCG(1, 2))
		normal := func(rows, columns int) *Tensor {
			values := make([]float32, rows*columns)
			for i := range values {
				values[i] = float32(random.NormFloat64() / 2)
			}
			return CPU.Floats(values, rows, columns)
		}
		err := Differentiate(func() error {
			var inputs []*Tensor
			for _, shape := range shapes {
				inputs = append(inputs, normal(shape[0], shape[1]).Trainable())
			}
			out := layer(inputs).To(Float32)
			out.Mul(normal(out.Shape()[0], out.Shape()[1])).Total().Backward()
			results[way] = append(results[way], out.Floats())
			for _, input := range inputs {
				results[way] = append(results[way], input.Gradient().Floats())
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for i, want := range results[1] {
		scale := 1.0
		for _, value := range want {
			scale = max(scale, math.Abs(float64(value)))
		}
		for j, got := range results[0][i] {
			if !(math.Abs(float64(got-want[j])) <= tolerance*scale) {
				t.Fatalf("result %d, element %d: the kernel gives %v, and libtorch %v", i, j, got, want[j])
			}
		}
	}
}

func needKernels(t *testing.T) {
	if !fusing {
		t.Skip("the fused kernels are not in use here")
	}
}

// size is often at a tile's edge.
func size(t *rapid.T, name string) int {
	return rapid.OneOf(rapid.IntRange(1, 140), rapid.SampledFrom([]int{63, 64, 65, 255, 256, 257, 530})).Draw(t, name)
}

func TestTiledProductsAreLibtorchs(t *testing.T) {
	needKernels(t)
	defer func(was bool) { tilingPays = was }(tilingPays)
	tilingPays = true
	rapid.Check(t, func(t *rapid.T) {
		rows, in, out := size(t, "rows"), size(t, "in"), size(t, "out")
		precision, tolerance := Float32, 1e-5
		if CPU.HasBFloat16() && rapid.Bool().Draw(t, "bf16") {
			precision, tolerance = BFloat16, 1e-2 // libtorch rounds the result too
		}
		drawLoops(t)
		bothWays(t, tolerance, [][2]int{{rows, in}, {out, in}, {rows, out}}, func(x []*Tensor) *Tensor {
			input, packed := x[0].Detach(), x[1].Detach().Pack(precision)
			fixed := input.LinearReLU(packed, precision).AddLinear(input, packed, precision, 0).Add(input.Linear(packed.Unpack(), precision))
			// ReLU's gradient is left out where rounding could turn it on or off.
			clear := input.Linear(x[1].Detach(), Float32).Abs().Greater(CPU.Floats([]float32{0.1})).To(Float32)
			return x[2].AddLinear(x[0], x[1], precision, 0).Add(x[0].LinearReLU(x[1], precision).Mul(clear)).Add(fixed)
		})
	})
}

// drawLoops has half the cases take our loop, and half oneDNN's.
func drawLoops(t *rapid.T) {
	t.Cleanup(func() { native.ChooseLoops(ownProductsPay) })
	native.ChooseLoops(rapid.Bool().Draw(t, "our loop"))
}

// Weights that are already whole multiples of their blocks' scales lose nothing, and the other factor little.
func TestInt8ProductsAreExactOnWhatInt8Holds(t *testing.T) {
	needKernels(t)
	rapid.Check(t, func(t *rapid.T) {
		rows, in, out := size(t, "rows"), size(t, "in"), size(t, "out")
		// Inputs are rounded to 16 bits and weights to 8, so each is made of what those hold.
		whole := func(rows, most int) *Tensor {
			random, values, scale := rand.New(rand.NewPCG(uint64(rows), 0)), make([]float32, rows*in), float32(0)
			for i := range values {
				values[i] = scale * float32(random.IntN(2*most+1)-most)
				if i%in%256 == 0 {
					scale = random.Float32() / float32(most) * float32(random.IntN(4)) // which may be 0
					values[i] = -float32(most) * scale
				}
			}
			return CPU.Floats(values, rows, in)
		}
		bothWays(t, 1e-4, [][2]int{{rows, out}}, func(x []*Tensor) *Tensor {
			input, weight := whole(rows, 1<<15-1), whole(out, 1<<7-1)
			if fusing {
				weight = weight.Pack(Int8)
			}
			fixed := x[0].Detach().AddLinear(input, weight, Float32, 0).Add(input.LinearReLU(weight, Float32))
			return fixed.Add(x[0].Scale(0))
		})
	})
}

func TestPickedLogProbabilitiesAreLibtorchs(t *testing.T) {
	needKernels(t)
	rapid.Check(t, func(t *rapid.T) {
		rows, width := size(t, "rows"), size(t, "width")
		places := rapid.SliceOfN(rapid.Int64Range(0, int64(rows*width-1)), 1, 50).Draw(t, "places")
		bothWays(t, 1e-5, [][2]int{{rows, width}}, func(x []*Tensor) *Tensor {
			return x[0].Scale(30).PickLogSoftmax(places).Reshape(1, -1)
		})
	})
}

func TestChoicesAreEachRowsOwnSoftmax(t *testing.T) {
	needKernels(t)
	rapid.Check(t, func(t *rapid.T) {
		own, width := rapid.SliceOfN(rapid.SliceOfN(rapid.Int64Range(0, 99), 1, 150), 1, 9).Draw(t, "tokens"), size(t, "width")
		bothWays(t, 1e-4, [][2]int{{len(own), width}, {100, width}}, func(x []*Tensor) *Tensor {
			states, table, starts, each := x[0], x[1], []int64{0}, []*Tensor{}
			for row, tokens := range own {
				starts = append(starts, starts[row]+int64(len(tokens)))
				each = append(each, states.Narrow(0, row, 1).Linear(table.Rows(CPU.Ints(tokens)), Float32).LogSoftmax().Reshape(-1))
			}
			return cmp.Or(states.Choices(table, slices.Concat(own...), starts), Concat(each...)).Reshape(1, -1)
		})
	})
}

func TestFusedNormAndLookUpAreLibtorchs(t *testing.T) {
	needKernels(t)
	rapid.Check(t, func(t *rapid.T) {
		width := 1 + size(t, "width")
		index := rapid.SliceOfN(rapid.Int64Range(0, 9), 1, 300).Draw(t, "index")
		bothWays(t, 1e-3, [][2]int{{10, width}, {1, width}}, func(x []*Tensor) *Tensor {
			return Concat(x[0].LookUp(CPU.Ints(index)), x[0].Scale(2), x[0].LookUp(CPU.Ints(index))).RMSNorm(x[1].Reshape(width), 1e-6)
		})
	})
}

func TestLinkedAttentionIsPaddedAttention(t *testing.T) {
	needKernels(t)
	rapid.Check(t, func(t *rapid.T) {
		heads, size := rapid.IntRange(1, 4).Draw(t, "heads"), rapid.SampledFrom([]int{5, 24, 32, 64}).Draw(t, "size")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		groups, queries, keys := make([]Group, 1+random.IntN(24)), 0, 0
		for g := range groups {
			group := &groups[g]
			for range 1 + random.IntN(20) {
				group.Keys, keys = append(group.Keys, int32(keys)), keys+1
			}
			for range 1 + random.IntN(20) {
				group.Queries, queries = append(group.Queries, int32(queries)), queries+1
				for k := range group.Keys {
					group.Buckets = append(group.Buckets, int16(max(random.IntN(5)-1, min(0, -k)))) // the first is never hidden
				}
			}
		}
		bothWays(t, 1e-4, [][2]int{{queries, heads * size}, {keys, 2 * heads * size}, {4, heads}}, func(x []*Tensor) *Tensor {
			return CPU.Pattern(groups, x[2], heads, Float32).Attend(x[0], x[1], 0)
		})
	})
}

func TestRelativeAttentionIsTheSameLinkedOrPadded(t *testing.T) {
	needKernels(t)
	rapid.Check(t, func(t *rapid.T) {
		heads, rows := rapid.IntRange(1, 3).Draw(t, "heads"), 0
		var sequences [][]int32
		for _, length := range rapid.SliceOfN(rapid.IntRange(1, 20), 1, 5).Draw(t, "lengths") {
			sequences, rows = append(sequences, rowsBetween(int64(rows), int64(rows+length))), rows+length
		}
		bucket := func(offset int) int16 { return int16(min(max(offset, -2), 4) + 2) }
		bothWays(t, 1e-4, [][2]int{{rows, heads * 8}, {rows, 2 * heads * 8}, {7, heads}}, func(x []*Tensor) *Tensor {
			return CPU.Relative(sequences, bucket, x[2], heads, Float32).Attend(x[0], x[1], 0)
		})
	})
}

// With dropout the output is still linear in the values, so Σ value·gradient must give it back.
func TestAttentionDropsTheSameLinksInBothPasses(t *testing.T) {
	err := Differentiate(func() error {
		rows := []int32{0, 1, 2, 3, 4, 5, 6, 7}
		values := make([]float32, 8*64)
		for i := range values {
			values[i] = float32(math.Sin(float64(i * i)))
		}
		keysValues := CPU.Floats(values, 8, 64).Trainable()
		attend := func(dropout float64) *Tensor {
			return CPU.Pattern([]Group{{Queries: rows, Keys: rows}}, nil, 1, Float32).Attend(CPU.Floats(values[:8*32], 8, 32).Scale(0.1), keysValues, dropout).Total()
		}
		Seed(1)
		total := attend(0.5)
		total.Backward()
		got, want := keysValues.Gradient().Mul(keysValues).Narrow(1, 32, 32).Total().Floats()[0], total.Floats()[0]
		if math.Abs(float64(got-want)) > 1e-3 || want == attend(0).Floats()[0] {
			t.Errorf("the gradient gives %v, and the output is %v", got, want)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
