package t5_test

import (
	"math"
	"slices"
	"testing"

	"ddro/engine/t5"
	"ddro/engine/t5/t5test"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
)

type batch struct{ Inputs, Targets [][]int32 }

func readBatch(t *testing.T) batch { return tensortest.JSON[batch](t, "testdata/batch.json") }

// positions has the decoder read each target, shifted right.
func (b batch) positions() (positions []t5.Position) {
	for input, target := range b.Targets {
		positions = append(positions, t5.Position{Input: int32(input), Parent: t5.NoParent, Token: t5.Start})
		for _, token := range target[:len(target)-1] {
			positions = append(positions, t5.Position{Input: int32(input), Parent: int32(len(positions) - 1), Token: token})
		}
	}
	return positions
}

func (b batch) logits(m *t5.Model) *tensor.Tensor {
	return m.Logits(m.NewDecoder(m.Encode(b.Inputs), nil).Extend(b.positions()))
}

// backward gives the mean cross-entropy, and leaves its gradients in the model.
func (b batch) backward(t *testing.T, m *t5.Model) (loss []float32) {
	t.Helper()
	var picks []int64
	for row, token := range slices.Concat(b.Targets...) {
		picks = append(picks, int64(row*m.Vocabulary+int(token)))
	}
	tensortest.Must(t, tensor.Differentiate(func() error {
		mean := b.logits(m).LogSoftmax().Reshape(-1).Rows(m.Device.Ints(picks)).Total().Scale(-1 / float64(len(picks)))
		mean.Backward()
		loss = mean.Floats()
		return nil
	}))
	return loss
}

func logits(t *testing.T, m *t5.Model) []float32 {
	t.Helper()
	b := readBatch(t)
	return tensortest.Floats(t, func() *tensor.Tensor { return b.logits(m) })
}

func expected(t *testing.T, variant, name string) []float32 {
	t.Helper()
	return t5test.Expected(t, t5test.Dir(variant)+"/expected.safetensors", name)
}

func eachVariant(t *testing.T, test func(t *testing.T, variant string)) {
	for _, activation := range []string{"relu", "gated"} {
		for _, head := range []string{"tied", "untied"} {
			for _, scaling := range []string{"scaled", "unscaled"} {
				variant := activation + "-" + head + "-" + scaling
				t.Run(variant, func(t *testing.T) {
					tensortest.NoLeaks(t)
					test(t, variant)
				})
			}
		}
	}
}

func TestLogitsMatchTransformers(t *testing.T) {
	eachVariant(t, func(t *testing.T, variant string) {
		for _, trainable := range []bool{false, true} {
			m := t5test.Load(t, t5test.Dir(variant), tensor.Float32, trainable)
			tensortest.Near(t, "logits", logits(t, m), expected(t, variant, "logits"), 1e-4)
		}
	})
}

func TestGradientsMatchTransformers(t *testing.T) {
	eachVariant(t, func(t *testing.T, variant string) {
		m := t5test.Load(t, t5test.Dir(variant), tensor.Float32, true)
		tensortest.Near(t, "loss", readBatch(t).backward(t, m), expected(t, variant, "loss"), 1e-4)
		t5test.Gradients(t, m).Near(t, expected(t, variant, "gradients"), 1e-4)
	})
}

func TestTheEncoderAloneMatchesTransformers(t *testing.T) {
	eachVariant(t, func(t *testing.T, variant string) {
		m, err := t5.LoadEncoder(t5test.Dir(variant), t5.Options{Device: tensortest.Device(t), Precision: tensor.Float32})
		tensortest.Must(t, err)
		defer m.Close()
		inputs := readBatch(t).Inputs
		states := tensortest.Floats(t, func() *tensor.Tensor { return m.Encode(inputs).States })
		means := make([]float32, len(inputs)*m.Width)
		for i, input := range inputs {
			for j, value := range states[:len(input)*m.Width] {
				means[i*m.Width+j%m.Width] += value / float32(len(input))
			}
			states = states[len(input)*m.Width:]
		}
		tensortest.Near(t, "means", means, expected(t, variant, "means"), 1e-4)
	})
}

func TestLogitsOfSomeTokens(t *testing.T) {
	eachVariant(t, func(t *testing.T, variant string) {
		m, b, tokens := t5test.Load(t, t5test.Dir(variant), tensor.Float32, false), readBatch(t), []int64{39, 1, 7}
		var want []float32
		for row := range slices.Chunk(expected(t, variant, "logits"), m.Vocabulary) {
			want = append(want, row[39], row[1], row[7])
		}
		tensortest.Near(t, "logits", tensortest.Floats(t, func() *tensor.Tensor {
			return m.LogitsOf(m.NewDecoder(m.Encode(b.Inputs), nil).Extend(b.positions()), tokens)
		}), want, 1e-4)
	})
}

// The cache is fed each target's next few tokens at a time, each time from a new scope. It grows
// several times on the way, and the short targets drop out.
func TestCacheEqualsOnePass(t *testing.T) {
	eachVariant(t, func(t *testing.T, variant string) {
		m, b := t5test.Load(t, t5test.Dir(variant), tensor.Float32, false), readBatch(t)
		for _, stride := range []int{1, 3} {
			var store tensor.Store
			var decoder *t5.Decoder
			tensortest.Must(t, tensor.Run(func() error { decoder = m.NewDecoder(m.Encode(b.Inputs), &store); return nil }))
			got, last := make([][]float32, len(b.Targets)), slices.Repeat([]int32{t5.NoParent}, len(b.Targets))
			for from := 0; from < len(b.Targets[0]); from += stride {
				var fresh []t5.Position
				for input, target := range slices.Backward(b.Targets) {
					shifted := append([]int32{t5.Start}, target...)
					for at := from; at < min(from+stride, len(target)); at++ {
						fresh = append(fresh, t5.Position{Input: int32(input), Parent: last[input], Token: shifted[at]})
						last[input] = int32(decoder.Len() + len(fresh) - 1)
					}
				}
				rows := tensortest.Floats(t, func() *tensor.Tensor { return m.Logits(decoder.Extend(fresh)) })
				for i, position := range fresh {
					got[position.Input] = append(got[position.Input], rows[i*m.Vocabulary:][:m.Vocabulary]...)
				}
			}
			store.Close()
			tensortest.Near(t, "logits", slices.Concat(got...), expected(t, variant, "logits"), 1e-4)
		}
	})
}

// bf16 keeps 8 bits of each number, and the error of a few layers stays within a few per cent.
func TestBFloat16IsNearFloat32(t *testing.T) {
	eachVariant(t, func(t *testing.T, variant string) {
		near := func(name string, got []float32, share float64) {
			var errors, size float64
			for i, want := range expected(t, variant, name) {
				errors, size = errors+math.Pow(float64(got[i]-want), 2), size+math.Pow(float64(want), 2)
			}
			if off := math.Sqrt(errors / size); !(off > 1e-5 && off < share) {
				t.Errorf("%s are off by %.2g of their norm; want more than fp32's rounding, and under %g", name, off, share)
			}
		}
		near("logits", logits(t, t5test.Load(t, t5test.Dir(variant), tensor.BFloat16, false)), 0.03)
		m := t5test.Load(t, t5test.Dir(variant), tensor.BFloat16, true)
		readBatch(t).backward(t, m)
		near("gradients", t5test.Gradients(t, m).Flat(), 0.15)
	})
}
