// Package sentence reads what a sentence-transformers folder adds to its encoder.
package sentence

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
)

const usualTokens, maxTokens = 512, 2048

// Pipeline says how a text becomes a vector. The encoder's states are always pooled by their mean.
type Pipeline struct {
	Tokens    int     `json:"max_seq_length"`
	LowerCase bool    `json:"do_lower_case"`
	Layers    []Layer `json:"-"`
}

// A Layer follows the pooling. It is dense if it has a folder, and otherwise scales to unit length.
type Layer struct {
	Dir        string `json:"-"`
	In         int    `json:"in_features"`
	Out        int    `json:"out_features"`
	Bias       bool   `json:"bias"`
	Activation string `json:"activation_function"`
}

// Read gives a plain T5 folder no layers.
func Read(dir string) (Pipeline, error) {
	var p Pipeline
	var tokenizer struct {
		Length float64 `json:"model_max_length"` // where newer folders keep it; 1e30 means none
	}
	var modules []struct{ Path, Type string }
	for name, value := range map[string]any{"sentence_bert_config.json": &p, "tokenizer_config.json": &tokenizer, "modules.json": &modules} {
		if err := readJSON(filepath.Join(dir, name), value); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return p, err
		}
	}
	if p.Tokens == 0 && len(modules) > 0 && tokenizer.Length <= maxTokens {
		p.Tokens = int(tokenizer.Length)
	}
	p.Tokens = min(max(cmp.Or(p.Tokens, usualTokens), 2), maxTokens)
	for _, module := range modules {
		var err error
		switch folder := filepath.Join(dir, module.Path); className(module.Type) {
		case "Transformer":
		case "Pooling":
			err = checkPooling(filepath.Join(folder, "config.json"))
		case "Normalize":
			p.Layers = append(p.Layers, Layer{})
		case "Dense":
			layer := Layer{Dir: folder, Bias: true, Activation: "Tanh"}
			err = readJSON(filepath.Join(folder, "config.json"), &layer)
			if name := className(layer.Activation); err == nil && name != "Identity" && name != "Tanh" {
				err = fmt.Errorf("%s has the activation %.60q, and ddro runs only Identity and Tanh", folder, layer.Activation)
			}
			p.Layers = append(p.Layers, layer)
		default:
			err = fmt.Errorf("%s has a %.60q module, and ddro runs only Pooling, Dense and Normalize", dir, module.Type)
		}
		if err != nil {
			return p, fmt.Errorf("%w; or embed the documents elsewhere, and set docid.embeddings", err)
		}
	}
	return p, nil
}

func className(path string) string { return path[strings.LastIndex(path, ".")+1:] }

// checkPooling knows both spellings: a flag for each mode, and the name of one.
func checkPooling(path string) error {
	var settings map[string]any
	if err := readJSON(path, &settings); err != nil {
		return err
	}
	for key, value := range settings {
		if key == "pooling_mode" && strings.Trim(fmt.Sprint(value), "[]") != "mean" ||
			strings.HasPrefix(key, "pooling_mode_") && (value == true) != (key == "pooling_mode_mean_tokens") {
			return fmt.Errorf("%s: %s is %v, and ddro pools only by the mean", path, key, value)
		}
	}
	return nil
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Finish applies, in place, all of the layer but its matrix and bias to one vector.
func (l Layer) Finish(vector []float32) {
	if l.Dir == "" {
		squares := 0.0
		for _, v := range vector {
			squares += float64(v) * float64(v)
		}
		for i := range vector {
			vector[i] /= float32(max(math.Sqrt(squares), 1e-12))
		}
	} else if className(l.Activation) == "Tanh" {
		for i, v := range vector {
			vector[i] = float32(math.Tanh(float64(v)))
		}
	}
}
