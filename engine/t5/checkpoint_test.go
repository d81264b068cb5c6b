package t5_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ddro/engine/t5"
	"ddro/engine/t5/t5test"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
	"ddro/engine/weights"
)

// altered copies a variant, with some of its config's keys replaced and some tensors stored under
// other names: none, one or several.
func altered(t *testing.T, variant string, keys map[string]any, names map[string][]string) string {
	dir := t.TempDir()
	config := tensortest.JSON[map[string]any](t, t5test.Dir(variant)+"/config.json")
	maps.Copy(config, keys)
	data, err := json.Marshal(config)
	tensortest.Must(t, err)
	tensortest.Must(t, os.WriteFile(filepath.Join(dir, "config.json"), data, 0o666))

	file, err := weights.OpenModel(t5test.Dir(variant))
	tensortest.Must(t, err)
	defer file.Close()
	sources := map[string]weights.Source{}
	for name := range t5test.Weights(t, t5test.Load(t, t5test.Dir(variant), tensor.Float32, false)) {
		stored, _ := file.Tensor(name)
		as, renamed := names[name]
		if !renamed {
			as = []string{name}
		}
		for _, name := range as {
			sources[name] = weights.Source{Shape: stored.Shape, Read: func() ([]byte, error) { return stored.Data, nil }}
		}
	}
	tensortest.Must(t, weights.Write(filepath.Join(dir, "model.safetensors"), sources))
	return dir
}

func TestSavedModelLoadsTheSame(t *testing.T) {
	eachVariant(t, func(t *testing.T, variant string) {
		m, dir := t5test.Load(t, t5test.Dir(variant), tensor.Float32, true), t.TempDir()
		tensortest.Must(t, m.Save(dir))
		again := t5test.Load(t, dir, tensor.Float32, true)
		if again.Config != m.Config || m.Tied == strings.Contains(variant, "untied") {
			t.Errorf("saved %+v, and loaded %+v", m.Config, again.Config)
		}
		original := t5test.Weights(t, m).Flat()
		t5test.Weights(t, again).Near(t, original, 0)
		if m.Size() != len(original) {
			t.Errorf("Size is %d, and the model has %d weights", m.Size(), len(original))
		}
	})
}

func TestEmbeddingUnderAnyOfItsNames(t *testing.T) {
	const encoder, decoder, head = "encoder.embed_tokens.weight", "decoder.embed_tokens.weight", "lm_head.weight"
	for _, c := range []struct {
		variant string
		names   []string
		tied    bool
	}{
		{"gated-untied-unscaled", []string{encoder, decoder}, false}, // its own head, and no shared.weight
		{"relu-untied-scaled", []string{decoder}, false},
		{"relu-tied-scaled", []string{head}, true},
		{"relu-tied-scaled", []string{"shared.weight", encoder, decoder, head}, true},
	} {
		m := t5test.Load(t, altered(t, c.variant, nil, map[string][]string{"shared.weight": c.names}), tensor.Float32, false)
		tensortest.Near(t, strings.Join(c.names, " "), logits(t, m), expected(t, c.variant, "logits"), 1e-4)
		if m.Tied != c.tied {
			t.Errorf("%v: tied is %v", c.names, m.Tied)
		}
	}
}

func TestWeightsDecideWhetherTheHeadIsTied(t *testing.T) {
	m := t5test.Load(t, altered(t, "relu-untied-scaled", map[string]any{"tie_word_embeddings": true}, nil), tensor.Float32, false)
	tensortest.Near(t, "logits", logits(t, m), expected(t, "relu-untied-scaled", "logits"), 1e-4)
}

func TestBadFoldersAreRefused(t *testing.T) {
	const norm = "decoder.final_layer_norm.weight"
	for _, c := range []struct {
		keys  map[string]any
		names map[string][]string
		want  string
	}{
		{keys: map[string]any{"model_type": "bart"}, want: `"bart"`},
		{keys: map[string]any{"feed_forward_proj": "gated-silu"}, want: "feed_forward_proj"},
		{keys: map[string]any{"d_model": "wide"}, want: "d_model"},
		{keys: map[string]any{"d_model": 1 << 40}, want: "d_model is 1099511627776"},
		{keys: map[string]any{"num_layers": -1}, want: "num_layers"},
		{keys: map[string]any{"num_decoder_layers": 0}, want: "no decoder"},
		{keys: map[string]any{"vocab_size": 1 << 21, "d_model": 1 << 14}, want: "[40 8]"}, // 128 GB, if it were believed
		{names: map[string][]string{norm: nil}, want: norm},
		{names: map[string][]string{"shared.weight": nil}, want: "shared.weight"},
	} {
		dir := altered(t, "relu-tied-scaled", c.keys, c.names)
		live := tensor.Count().Live
		_, err := t5.Load(dir, t5.Options{Device: tensortest.Device(t), Precision: tensor.Float32})
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), dir) {
			t.Errorf("got %v, want the folder and %s", err, c.want)
		}
		if tensor.Count().Live != live {
			t.Errorf("%s: the refusal leaked tensors", c.want)
		}
	}
}

func TestGrowKeepsWordsAndGivesANewHead(t *testing.T) {
	for _, variant := range []string{"relu-tied-scaled", "gated-untied-unscaled"} {
		m, dir := t5test.Load(t, t5test.Dir(variant), tensor.Float32, true), t.TempDir()
		before := t5test.Weights(t, m)["shared.weight"]
		tensortest.Must(t, m.Grow(50, 1))
		tensortest.Must(t, m.Save(dir))
		again := t5test.Load(t, dir, tensor.Float32, true)
		after := t5test.Weights(t, again)
		tensortest.Near(t, "old embeddings", after["shared.weight"][:len(before)], before, 0)
		tensortest.Near(t, "logits", logits(t, again), logits(t, m), 1e-5)
		if again.Tied || again.Vocabulary != 50 || len(after["lm_head.weight"]) != 50*m.Width {
			t.Errorf("%s grew into %+v", variant, again.Config)
		}
		batch{Inputs: [][]int32{{45, 1}}, Targets: [][]int32{{49, 41}}}.backward(t, m)
		for _, name := range []string{"shared.weight", "lm_head.weight"} {
			if slices.Max(t5test.Gradients(t, m)[name][49*m.Width:]) <= 0 {
				t.Errorf("%s: a new token's row of %s has no gradient", variant, name)
			}
		}
	}
}

func TestNewFollowsItsSeed(t *testing.T) {
	config, err := t5.ReadConfig(t5test.Dir("gated-untied-scaled"))
	tensortest.Must(t, err)
	draw := func(seed uint64) []float32 {
		m, err := t5.New(config, t5.Options{Device: tensortest.Device(t), Precision: tensor.Float32}, seed)
		tensortest.Must(t, err)
		defer m.Close()
		return t5test.Weights(t, m).Flat()
	}
	if first := draw(1); !slices.Equal(first, draw(1)) || slices.Equal(first, draw(2)) {
		t.Error("the seed does not decide the weights")
	}
}

func TestSmallHasThePublishedSize(t *testing.T) {
	if size := t5.Small().Size(); size != 60_506_624 {
		t.Errorf("t5-small has %d weights", size)
	}
}
