package sentence

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
)

const fixtures = "../bert/testdata/"

// expected is what sentence-transformers computes. tools/fixtures.py writes it.
type expected struct {
	Query   string
	Texts   []string
	Scores  []float32
	Vectors map[string]struct{ Query, Document []float32 } // by pooling mode
}

func exact(t *testing.T) Options {
	return Options{Device: tensortest.Device(t), Precision: tensor.Float32}
}

// edited is a copy of the small encoder, in a folder of some name, with some files replaced.
func edited(t *testing.T, name string, files map[string]string) string {
	dir := filepath.Join(t.TempDir(), name)
	tensortest.Must(t, os.CopyFS(dir, os.DirFS(fixtures+"encoder")))
	for name, content := range files {
		tensortest.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	return dir
}

func embed(t *testing.T, dir string, role Role, texts ...string) []float32 {
	t.Helper()
	e, err := LoadEmbedder(dir, exact(t))
	tensortest.Must(t, err)
	defer e.Close()
	vectors, err := e.Encode(t.Context(), role, texts)
	tensortest.Must(t, err)
	return vectors
}

func TestVectorsAreSentenceTransformers(t *testing.T) {
	tensortest.NoLeaks(t)
	want := tensortest.JSON[expected](t, fixtures+"expected.json")
	for settings, mode := range map[string]string{
		`{"pooling_mode": "mean"}`:  "mean",
		`{"pooling_mode": ["cls"]}`: "cls",
		`{"pooling_mode_cls_token": false, "pooling_mode_mean_tokens": true}`: "mean",
		`{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}`: "cls",
	} {
		dir := edited(t, "model", map[string]string{"1_Pooling/config.json": settings})
		tensortest.Near(t, mode+" queries", embed(t, dir, Query, want.Texts...), want.Vectors[mode].Query, 1e-4)
		tensortest.Near(t, mode+" documents", embed(t, dir, Document, want.Texts...), want.Vectors[mode].Document, 1e-4)
	}
}

func TestManyBatchesKeepTheirOrder(t *testing.T) {
	want := tensortest.JSON[expected](t, fixtures+"expected.json")
	e, err := LoadEmbedder(fixtures+"encoder", exact(t))
	tensortest.Must(t, err)
	defer e.Close()
	copies := sortedTogether/len(want.Texts) + 3
	texts := slices.Repeat(want.Texts, copies)
	got, err := e.Encode(t.Context(), Document, texts)
	tensortest.Must(t, err)
	tensortest.Near(t, "vectors", got, slices.Repeat(want.Vectors["mean"].Document, copies), 1e-4)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := e.Encode(ctx, Document, texts); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
}

func TestScoresAreSentenceTransformers(t *testing.T) {
	tensortest.NoLeaks(t)
	want := tensortest.JSON[expected](t, fixtures+"expected.json")
	c, err := LoadCrossEncoder(fixtures+"cross-encoder", exact(t))
	tensortest.Must(t, err)
	defer c.Close()
	got, err := c.Score(t.Context(), want.Query, want.Texts)
	tensortest.Must(t, err)
	tensortest.Near(t, "scores", got, want.Scores, 1e-4)
}

func TestE5IsKnownByItsName(t *testing.T) {
	noPrompts := map[string]string{"config_sentence_transformers.json": "{}"}
	plain := edited(t, "base5-small", noPrompts)
	for _, name := range []string{"e5-small-v2", "models--intfloat--multilingual-e5-base/snapshots/0a"} {
		e5 := edited(t, name, noPrompts)
		tensortest.Near(t, "query", embed(t, e5, Query, "moon"), embed(t, plain, Query, "query: moon"), 0)
		tensortest.Near(t, "document", embed(t, e5, Document, "moon"), embed(t, plain, Document, "passage: moon"), 0)
	}
}

func TestWhatCannotEmbedIsRefusedByName(t *testing.T) {
	tensortest.NoLeaks(t)
	for _, c := range []struct{ file, content, want string }{
		{"config.json", `{"model_type": "xlm-roberta"}`, `a "xlm-roberta" model`},
		{"config.json", `{"model_type": "bert", "architectures": ["BertForSequenceClassification"]}`, "a cross-encoder"},
		{"1_Pooling/config.json", `{"pooling_mode": "lasttoken"}`, `pools by "lasttoken"`},
		{"1_Pooling/config.json", `{"pooling_mode_mean_tokens": true, "pooling_mode_max_tokens": true}`, "max_tokens and mean_tokens"},
		{"1_Pooling/config.json", `{"include_prompt": false}`, "include_prompt"},
		{"modules.json", `[{"type": "sentence_transformers.models.LSTM"}]`, "LSTM"},
		{"modules.json", `[{"path": "1_Pooling", "type": "models.Dense"}]`, "is given vectors of 24"},
		{"tokenizer.json", "{", "damaged"},
	} {
		_, err := LoadEmbedder(edited(t, "model", map[string]string{c.file: c.content}), exact(t))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v, want %q", c.content, err, c.want)
		}
	}
}
