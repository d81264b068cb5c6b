package t5_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"ddro/engine/t5"
	"ddro/engine/t5/t5test"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
)

func firstLogits(t *testing.T, m *t5.Model, input []int32) (logits []float32) {
	tensortest.Must(t, tensor.Run(func() error {
		states := m.NewDecoder(m.Encode([][]int32{input}), nil).Extend([]t5.Position{{Parent: t5.NoParent, Token: t5.Start}})
		logits = m.Logits(states).Floats()
		return nil
	}))
	return logits
}

func TestABagOfWordsComputesItsBag(t *testing.T) {
	for _, layers := range []int{1, 2} {
		config := t5.Small()
		config.Vocabulary, config.Width, config.Heads, config.HeadSize, config.FeedForward = 60, 128, 4, 32, 16
		config.Layers, config.DecoderLayers, config.Tied, config.ScaleOutput = layers, layers, false, layers == 2
		random, vectors := rand.New(rand.NewPCG(1, 2)), make([][]float32, 2*config.Vocabulary)
		for i := range vectors {
			length := 0.5 + random.Float64()
			for range config.BagLength() {
				vectors[i] = append(vectors[i], float32(0.1*length*random.NormFloat64()))
			}
		}
		bag := t5.Bag{InputScale: 0.1, OutputScale: 0.1, Output: func(token int) []float32 { return vectors[config.Vocabulary+token] }}
		bag.Input = func(token int) []float32 {
			if token < 3 {
				return nil
			}
			return vectors[token]
		}
		m, err := t5.NewBagOfWords(config, t5.Options{Device: tensortest.Device(t), Precision: tensor.Float32}, bag, 0)
		tensortest.Must(t, err)
		t.Cleanup(m.Close)

		words := []int32{5, 9, 9, 14, 20, 33, 41, 57}
		// A model that learns computes its silent layers, and one that does not skips them.
		whole, err := t5.NewBagOfWords(config, t5.Options{Device: m.Device, Precision: tensor.Float32, Trainable: true}, bag, 0)
		tensortest.Must(t, err)
		t.Cleanup(whole.Close)
		tensortest.Near(t, "logits", firstLogits(t, m, append(words, 1)), firstLogits(t, whole, append(words, 1)), 1e-4)

		var got, want []float64
		for token, logit := range firstLogits(t, m, append(words, 1)) {
			sum := 0.0
			for _, word := range words {
				for i, value := range bag.Input(int(word)) {
					sum += float64(value * bag.Output(token)[i])
				}
			}
			got, want = append(got, float64(logit)), append(want, sum)
		}
		_, slope := stat.LinearRegression(want, got, nil, true)
		if correlation := stat.Correlation(got, want, nil); correlation < 0.99 || slope < 0.85 || slope > 1.15 {
			t.Errorf("with %d layers the logits are %.2f times the bag's, with a correlation of %.4f", layers, slope, correlation)
		}
	}
}

func TestExtendLeavesTheOldTokensAlone(t *testing.T) {
	for _, variant := range []string{"relu-tied-scaled", "gated-untied-unscaled"} {
		m, input := t5test.Load(t, t5test.Dir(variant), tensor.Float32, true), []int32{5, 6, 1}
		before := firstLogits(t, m, input)
		tensortest.Must(t, m.Extend([][]int32{{7, 8}, nil}))
		tensortest.Near(t, variant, firstLogits(t, m, input), slices.Concat(before, []float32{(before[7] + before[8]) / 2, 0}), 1e-4)
	}
}
