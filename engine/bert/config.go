package bert

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// Config is a model's shape, under the names that Hugging Face's config.json gives it.
type Config struct {
	Vocabulary  int     `json:"vocab_size"`
	Width       int     `json:"hidden_size"`
	Heads       int     `json:"num_attention_heads"`
	FeedForward int     `json:"intermediate_size"`
	Layers      int     `json:"num_hidden_layers"`
	Positions   int     `json:"max_position_embeddings"`
	Types       int     `json:"type_vocab_size"`
	Epsilon     float64 `json:"layer_norm_eps"`
}

// base is BERT-base's shape, which Hugging Face assumes for any key that config.json leaves out.
var base = Config{Vocabulary: 30522, Width: 768, Heads: 12, FeedForward: 3072, Layers: 12, Positions: 512, Types: 2, Epsilon: 1e-12}

// ReadConfig reads the config.json in a folder, and refuses by name what this package cannot run.
func ReadConfig(dir string) (Config, error) {
	path := filepath.Join(dir, "config.json")
	data, err := os.ReadFile(path)
	if err != nil {
		return Config{}, fmt.Errorf("%s is not a Hugging Face model folder: %w", dir, err)
	}
	file := struct {
		Config
		Type       string `json:"model_type"`
		Activation string `json:"hidden_act"`
		Placement  string `json:"position_embedding_type"`
		Decoder    bool   `json:"is_decoder"`
	}{Config: base, Activation: "gelu", Placement: "absolute"}
	err = json.Unmarshal(data, &file)
	switch {
	case err != nil:
	case file.Type != "bert":
		err = fmt.Errorf("the model is a %.40q, and ddro needs a BERT here", file.Type)
	case file.Activation != "gelu":
		err = fmt.Errorf(`hidden_act is %.40q, and ddro runs only "gelu"`, file.Activation)
	case file.Placement != "absolute":
		err = fmt.Errorf(`position_embedding_type is %.40q, and ddro runs only "absolute"`, file.Placement)
	case file.Decoder:
		err = fmt.Errorf("is_decoder is set, and ddro runs a %q only as an encoder", file.Type)
	default:
		err = file.check()
	}
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", path, err)
	}
	return file.Config, nil
}

// check holds the shape to limits that lie well above BERT-large's.
func (c Config) check() error {
	for _, limit := range []struct {
		key              string
		value, low, high int
	}{
		{"vocab_size", c.Vocabulary, 1, 1 << 21},
		{"hidden_size", c.Width, 1, 1 << 14},
		{"num_attention_heads", c.Heads, 1, 1 << 9},
		{"intermediate_size", c.FeedForward, 1, 1 << 17},
		{"num_hidden_layers", c.Layers, 1, 128},
		{"max_position_embeddings", c.Positions, 8, 1 << 16},
		{"type_vocab_size", c.Types, 1, 1 << 8},
	} {
		if limit.value < limit.low || limit.value > limit.high {
			return fmt.Errorf("%s is %d, and must be from %d to %d", limit.key, limit.value, limit.low, limit.high)
		}
	}
	if c.Width%c.Heads != 0 {
		return fmt.Errorf("num_attention_heads is %d, which does not divide hidden_size, %d", c.Heads, c.Width)
	}
	return nil
}
