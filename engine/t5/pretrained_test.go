//go:build hub

package t5_test

import (
	"math"
	"path"
	"slices"
	"testing"

	"ddro/engine/hub"
	"ddro/engine/t5/t5test"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
	"ddro/engine/text"
)

func TestPretrainedModelsMatchTransformers(t *testing.T) {
	for _, name := range []string{"google-t5/t5-small", "google/flan-t5-small"} {
		t.Run(path.Base(name), func(t *testing.T) {
			want := tensortest.JSON[struct {
				batch
				Queries []string
				Tokens  [][]int // at each position, those whose logits are given
				Logits  [][]float32
			}](t, "testdata/"+path.Base(name)+".json")
			dir, err := hub.Model(t.Context(), name, nil)
			tensortest.Must(t, err)

			tokenizer, err := text.Load(dir)
			tensortest.Must(t, err)
			for i, query := range want.Queries {
				if got := append(tokenizer.Encode(query), text.EOS); !slices.Equal(got, want.Inputs[i]) {
					t.Errorf("%q is %v, want %v", query, got, want.Inputs[i])
				}
			}

			m := t5test.Load(t, dir, tensor.Float32, false)
			all := tensortest.Floats(t, func() *tensor.Tensor { return want.logits(m) })
			var got []float32
			worst := 0.0
			for row, tokens := range want.Tokens {
				for i, token := range tokens {
					logit := all[row*m.Vocabulary+token]
					got, worst = append(got, logit), max(worst, math.Abs(float64(logit-want.Logits[row][i])))
				}
			}
			tensortest.Near(t, "logits", got, slices.Concat(want.Logits...), 1e-3)
			t.Logf("%d logits differ by at most %.1e", len(got), worst)
		})
	}
}
