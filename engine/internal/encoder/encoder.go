// Package encoder gives a workspace its encoders, and keeps its documents' vectors. The architectures
// are in package sentence, where each is one file and one line.
package encoder

import (
	"context"
	"os"
	"path/filepath"
	"regexp"

	"ddro/engine/config"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/models"
	"ddro/engine/sentence"
)

// An Encoder is a loaded model that embeds texts. It is safe for concurrent use.
type Encoder interface {
	// Key identifies all that the vectors depend on but the texts.
	Key() string
	// Origin says where it came from.
	Origin() Origin
	// Width is the length of a vector.
	Width() int
	// Encode gives each text's vector, end to end.
	Encode(ctx context.Context, role sentence.Role, texts []string) ([]float32, error)
	Close()
}

// Options are those of Open.
type Options struct {
	Hardware  config.Config // for its device, threads and precision
	LowerCase bool          // whatever the folder says, for a model that has seen nothing else
	Cache     string        // the folder where files' digests are kept
}

// Open loads the encoder in a folder. Its key leaves out the device, so what a cluster's GPU has
// embedded is not embedded again on a login node.
func Open(dir string, options Options) (Encoder, error) {
	compute, err := models.Compute(options.Hardware)
	if err != nil {
		return nil, err
	}
	model, err := sentence.LoadEmbedder(dir, sentence.Options{Device: compute.Device, Precision: compute.Precision, LowerCase: options.LowerCase})
	if err != nil {
		return nil, err
	}
	digest, err := Digest(options.Cache, dir)
	if err != nil {
		model.Close()
		return nil, err
	}
	return keyed{model, cache.Key(digest, model.Prefix(sentence.Document), options.LowerCase, options.Hardware.Precision), Origin{dir, options.LowerCase}}, nil
}

type keyed struct {
	*sentence.Embedder
	key    string
	origin Origin
}

func (e keyed) Key() string    { return e.key }
func (e keyed) Origin() Origin { return e.origin }

var (
	modelFile    = regexp.MustCompile(`^(.*\.json|vocab\.txt|spiece\.model|model.*\.safetensors|pytorch_model.*\.bin)$`)
	moduleFolder = regexp.MustCompile(`^\d+_`) // such as 1_Pooling
)

// Digest identifies the content of a sentence-transformers folder.
func Digest(cacheDir, dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	var parts []any
	for _, entry := range entries {
		digestOf := cache.Digest
		if entry.IsDir() && moduleFolder.MatchString(entry.Name()) {
			digestOf = Digest
		} else if !modelFile.MatchString(entry.Name()) {
			continue
		}
		digest, err := digestOf(cacheDir, filepath.Join(dir, entry.Name()))
		if err != nil {
			return "", err
		}
		parts = append(parts, entry.Name(), digest)
	}
	return cache.Key(parts...), nil
}
