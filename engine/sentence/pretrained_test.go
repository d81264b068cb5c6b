//go:build hub

package sentence

import (
	"path"
	"slices"
	"strings"
	"testing"

	"ddro/engine/hub"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
)

func TestPretrainedModelsAreSentenceTransformers(t *testing.T) {
	want := tensortest.JSON[struct {
		Query    string
		Texts    []string
		Scores   map[string][]float32
		Encoders map[string]struct {
			IDs              [][]int32
			Query, Documents []float32
		}
	}](t, fixtures+"pretrained.json")
	for name, outputs := range want.Encoders {
		t.Run(path.Base(name), func(t *testing.T) {
			dir, err := hub.Encoder(t.Context(), name, nil)
			tensortest.Must(t, err)
			e, err := LoadEmbedder(dir, exact(t))
			tensortest.Must(t, err)
			defer e.Close()
			for i, text := range want.Texts {
				if got := e.backbone.input(text, e.Tokens).IDs; !slices.Equal(got, outputs.IDs[i]) {
					t.Errorf("%.60q:\n got %v\nwant %v", text, got, outputs.IDs[i])
				}
			}
			query, err := e.Encode(t.Context(), Query, []string{want.Query})
			tensortest.Must(t, err)
			tensortest.Near(t, "query", query, outputs.Query, 1e-4)
			documents, err := e.Encode(t.Context(), Document, want.Texts)
			tensortest.Must(t, err)
			tensortest.Near(t, "documents", documents, outputs.Documents, 1e-4)
		})
	}
	for name, scores := range want.Scores {
		t.Run(path.Base(name), func(t *testing.T) {
			dir, err := hub.Encoder(t.Context(), name, nil)
			tensortest.Must(t, err)
			c, err := LoadCrossEncoder(dir, exact(t))
			tensortest.Must(t, err)
			defer c.Close()
			got, err := c.Score(t.Context(), want.Query, want.Texts)
			tensortest.Must(t, err)
			tensortest.Near(t, "scores", got, scores, 1e-4)
		})
	}
}

func BenchmarkEmbed(b *testing.B) {
	dir, err := hub.Encoder(b.Context(), "sentence-transformers/all-MiniLM-L6-v2", nil)
	tensortest.Must(b, err)
	e, err := LoadEmbedder(dir, Options{Device: tensortest.Device(b), Precision: tensor.Float32})
	tensortest.Must(b, err)
	defer e.Close()
	texts := slices.Repeat([]string{strings.Repeat("The moon has lakes. ", 32)}, 12) // of 162 tokens each
	for b.Loop() {
		_, err := e.Encode(b.Context(), Document, texts)
		tensortest.Must(b, err)
	}
	b.ReportMetric(float64(b.N*len(texts))/b.Elapsed().Seconds(), "documents/s")
}
