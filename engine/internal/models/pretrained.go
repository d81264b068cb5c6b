package models

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"ddro/engine/internal/cache"
	"ddro/engine/t5"
	"ddro/engine/text"
)

// LoadPretrained reads a folder's model, to be used and not trained, and its tokenizer.
func LoadPretrained(dir string, options t5.Options) (*t5.Model, *text.Tokenizer, error) {
	tokenizer, err := text.Load(dir)
	if err != nil {
		return nil, nil, err
	}
	model, err := t5.Load(dir, options)
	if err != nil {
		return nil, nil, err
	}
	if tokenizer.Size() > model.Vocabulary {
		model.Close()
		return nil, nil, fmt.Errorf("%s: the tokenizer has %d tokens, and the model only %d", dir, tokenizer.Size(), model.Vocabulary)
	}
	return model, tokenizer, nil
}

var modelFile = regexp.MustCompile(`^((config|tokenizer|added_tokens)\.json|spiece\.model|model.*\.safetensors|pytorch_model.*\.bin)$`)

// Digest identifies the content of a Hugging Face folder's config, weights and tokenizer.
func Digest(cacheDir, dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	var digests []any
	for _, entry := range entries {
		if !modelFile.MatchString(entry.Name()) {
			continue
		}
		digest, err := cache.Digest(cacheDir, filepath.Join(dir, entry.Name()))
		if err != nil {
			return "", err
		}
		digests = append(digests, entry.Name(), digest)
	}
	return cache.Key(digests...), nil
}
