// Package encoder turns text into vectors. An architecture is one file here, and one line in the table below.
package encoder

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ddro/engine/t5"
)

// architectures open a Hugging Face folder, by the model_type of its config.json.
var architectures = map[string]func(dir string, options Options) (Encoder, error){
	"t5":  openT5,
	"mt5": openT5,
}

// A Role says what a text is, since some encoders read queries and documents differently.
type Role int

// The roles.
const (
	Document Role = iota
	Query
)

// An Encoder is a loaded model that embeds texts.
type Encoder interface {
	// Key identifies all that the vectors depend on but the texts.
	Key() string
	// Width is the length of a vector.
	Width() int
	// Encode gives each text's vector, end to end.
	Encode(ctx context.Context, role Role, texts []string) ([]float32, error)
	Close()
}

// Options are those of Open.
type Options struct {
	Compute   t5.Options // the device and the precision
	LowerCase bool       // whatever the folder says, for a model that has seen nothing else
	Cache     string     // the folder where files' digests are kept
}

// Open loads the encoder in a folder.
func Open(dir string, options Options) (Encoder, error) {
	path := filepath.Join(dir, "config.json")
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not a Hugging Face model folder: %w", dir, err)
	}
	file := struct {
		Type string `json:"model_type"`
	}{Type: "t5"}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	open, known := architectures[file.Type]
	if !known {
		return nil, fmt.Errorf("%s: the model is a %.60q, and ddro encodes only with %s", path, file.Type, strings.Join(slices.Sorted(maps.Keys(architectures)), ", "))
	}
	return open(dir, options)
}
