package bert

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
	"ddro/engine/text"
)

// expected is what transformers computes, one input at a time. tools/fixtures.py writes it.
type expected struct {
	Inputs                 []text.Input
	States, Firsts, Scores []float32
}

func TestOutputsAreTransformers(t *testing.T) {
	tensortest.NoLeaks(t)
	want, device := tensortest.JSON[expected](t, "testdata/expected.json"), tensortest.Device(t)
	for precision, tolerance := range map[tensor.Type]float64{tensor.Float32: 1e-4, tensor.BFloat16: 0.15} {
		encoder, err := Load("testdata/encoder", device, precision)
		tensortest.Must(t, err)
		cross, err := LoadCrossEncoder("testdata/cross-encoder", device, precision)
		tensortest.Must(t, err)
		near := func(what string, output func([]text.Input) *tensor.Tensor, values []float32) {
			tensortest.Near(t, what, tensortest.Floats(t, func() *tensor.Tensor { return output(want.Inputs) }), values, tolerance)
		}
		near("states", encoder.States, want.States)
		near("firsts", encoder.First, want.Firsts)
		near("scores", cross.Scores, want.Scores)
		encoder.Close()
		cross.Close()
	}
}

func TestWhatCannotRunIsRefusedByName(t *testing.T) {
	tensortest.NoLeaks(t)
	config, err := os.ReadFile("testdata/encoder/config.json")
	tensortest.Must(t, err)
	for _, c := range []struct{ key, want string }{
		{`"model_type":"mpnet"`, `a "mpnet"`},
		{`"hidden_act":"silu"`, `hidden_act is "silu"`},
		{`"position_embedding_type":"relative_key"`, `"relative_key"`},
		{`"is_decoder":true`, "is_decoder"},
		{`"num_attention_heads":5`, "does not divide"},
		{`"hidden_size":1000000`, "hidden_size is 1000000"},
		{`"num_hidden_layers":3`, "has no tensor encoder.layer.2."},
	} {
		dir := t.TempDir()
		tensortest.Must(t, os.CopyFS(dir, os.DirFS("testdata/encoder")))
		edited := strings.TrimSuffix(string(config), "}\n") + "," + c.key + "}"
		tensortest.Must(t, os.WriteFile(filepath.Join(dir, "config.json"), []byte(edited), 0o666))
		if _, err := Load(dir, tensor.CPU, tensor.Float32); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v, want %q", c.key, err, c.want)
		}
	}
	if _, err := LoadCrossEncoder("testdata/encoder", tensor.CPU, tensor.Float32); err == nil || !strings.Contains(err.Error(), "not a cross-encoder") {
		t.Errorf("an encoder as a cross-encoder gave %v", err)
	}
}
