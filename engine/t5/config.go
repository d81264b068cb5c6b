package t5

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// Config is a model's shape, under the names that Hugging Face's config.json gives it.
type Config struct {
	Vocabulary    int     `json:"vocab_size"`
	Width         int     `json:"d_model"`
	HeadSize      int     `json:"d_kv"`
	Heads         int     `json:"num_heads"`
	FeedForward   int     `json:"d_ff"`
	Layers        int     `json:"num_layers"`
	DecoderLayers int     `json:"num_decoder_layers"`
	Buckets       int     `json:"relative_attention_num_buckets"`
	MaxDistance   int     `json:"relative_attention_max_distance"`
	Dropout       float64 `json:"dropout_rate"`
	Epsilon       float64 `json:"layer_norm_epsilon"`
	Activation    string  `json:"feed_forward_proj"` // ReLU or GatedGELU
	Tied          bool    `json:"tie_word_embeddings"`
	ScaleOutput   bool    `json:"scale_decoder_outputs"`
}

// The feed-forward layers of T5 and of T5 v1.1.
const (
	ReLU      = "relu"
	GatedGELU = "gated-gelu"
)

// Small is t5-small's shape, which Hugging Face assumes for any key that config.json leaves out.
func Small() Config {
	return Config{
		Vocabulary: 32128, Width: 512, HeadSize: 64, Heads: 8, FeedForward: 2048, Layers: 6, DecoderLayers: 6,
		Buckets: 32, MaxDistance: 128, Dropout: 0.1, Epsilon: 1e-6, Activation: ReLU, Tied: true, ScaleOutput: true,
	}
}

// ReadConfig reads the config.json in a folder. Whether the head is really tied is for Load to
// find out, from the weights.
func ReadConfig(dir string) (Config, error) {
	path := filepath.Join(dir, "config.json")
	data, err := os.ReadFile(path)
	if err != nil {
		return Config{}, fmt.Errorf("%s is not a Hugging Face model folder: %w", dir, err)
	}
	file := struct {
		Config
		Type    string `json:"model_type"`
		Decoder *int   `json:"num_decoder_layers"`
		Scale   *bool  `json:"scale_decoder_outputs"`
	}{Config: Small(), Type: "t5"}
	if err := json.Unmarshal(data, &file); err != nil {
		return Config{}, fmt.Errorf("%s: %w", path, err)
	}
	if file.Type != "t5" && file.Type != "mt5" {
		return Config{}, fmt.Errorf("%s: the model is a %q, and ddro runs only T5", path, file.Type)
	}
	c := file.Config
	c.DecoderLayers, c.ScaleOutput = c.Layers, c.Tied // as transformers 4 has it
	if file.Decoder != nil {
		c.DecoderLayers = *file.Decoder
	}
	if file.Scale != nil {
		c.ScaleOutput = *file.Scale
	}
	if err := c.check(); err != nil {
		return Config{}, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// check holds the shape to limits that lie well above T5-11B's.
func (c Config) check() error {
	for _, limit := range []struct {
		key              string
		value, low, high int
	}{
		{"vocab_size", c.Vocabulary, 3, 1 << 21},
		{"d_model", c.Width, 1, 1 << 14},
		{"d_kv", c.HeadSize, 1, 1 << 12},
		{"num_heads", c.Heads, 1, 1 << 9},
		{"d_ff", c.FeedForward, 1, 1 << 17},
		{"num_layers", c.Layers, 1, 128},
		{"num_decoder_layers", c.DecoderLayers, 0, 128},
		{"relative_attention_num_buckets", c.Buckets, 4, 1 << 10},
		{"relative_attention_max_distance", c.MaxDistance, c.Buckets/2 + 1, 1 << 16},
	} {
		if limit.value < limit.low || limit.value > limit.high {
			return fmt.Errorf("%s is %d, and must be from %d to %d", limit.key, limit.value, limit.low, limit.high)
		}
	}
	if c.Activation != ReLU && c.Activation != GatedGELU {
		return fmt.Errorf("feed_forward_proj is %q, and ddro runs only %q and %q", c.Activation, ReLU, GatedGELU)
	}
	return nil
}

func (c Config) write(dir string) error {
	data, err := json.MarshalIndent(struct {
		Architectures []string `json:"architectures"`
		Type          string   `json:"model_type"`
		Config
		EncoderDecoder bool `json:"is_encoder_decoder"`
		Start          int  `json:"decoder_start_token_id"`
		Pad            int  `json:"pad_token_id"`
		EOS            int  `json:"eos_token_id"`
	}{[]string{"T5ForConditionalGeneration"}, "t5", c, true, Start, 0, 1}, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "config.json"), append(data, '\n'), 0o666)
}
