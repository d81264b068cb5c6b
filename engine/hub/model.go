package hub

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

const maxListing = 16 << 20 // bytes of a JSON file that names other files

var (
	optionalFiles = []string{
		"generation_config.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json",
		"sentence_bert_config.json", "config_sentence_transformers.json",
	}
	weightFiles = []string{"model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "pytorch_model.bin.index.json"}
)

// A family is the architectures that can do one job.
type family struct {
	types      []string // as config.json's model_type
	tokenizers []string // any one of these files will do
	needs      string
}

var (
	generators = family{[]string{"t5", "mt5"}, []string{"tokenizer.json", "spiece.model"}, "a T5, such as google-t5/t5-small"}
	encoders   = family{
		[]string{"t5", "mt5", "bert"}, []string{"tokenizer.json", "spiece.model", "vocab.txt"},
		"a BERT or a T5, such as sentence-transformers/all-MiniLM-L6-v2",
	}
)

// A gatherer decides which files of a snapshot a model needs.
type gatherer struct {
	snapshot
	obtain func(name string) error // puts a file in the snapshot, or returns errAbsent
}

// gatherModel takes the main weights last, so that a snapshot that has them has the rest.
func gatherModel(s snapshot, wanted family, obtain func(name string) error) error {
	g := gatherer{s, obtain}
	var config struct {
		ModelType string `json:"model_type"`
	}
	if err := g.read("config.json", &config); err != nil {
		return err
	}
	if config.ModelType != "" && !slices.Contains(wanted.types, config.ModelType) {
		return fmt.Errorf("it is a %.40q model, and ddro needs %s", config.ModelType, wanted.needs)
	}
	for _, name := range slices.Concat(optionalFiles, wanted.tokenizers) {
		if err := obtain(name); err != nil && !errors.Is(err, errAbsent) {
			return err
		}
	}
	if !slices.ContainsFunc(wanted.tokenizers, s.has) {
		return fmt.Errorf("it has no tokenizer (%s): download it to a folder, and add its base model's", strings.Join(wanted.tokenizers, " or "))
	}
	if err := g.sentenceModules(); err != nil {
		return err
	}
	return g.weights("")
}

// sentenceModules takes the layers that sentence-transformers puts after the encoder.
func (g gatherer) sentenceModules() error {
	var modules []struct{ Path, Type string }
	if err := g.read("modules.json", &modules); errors.Is(err, errAbsent) {
		return nil
	} else if err != nil {
		return err
	}
	for _, module := range modules {
		dense := strings.HasSuffix(module.Type, ".Dense")
		if !dense && !strings.HasSuffix(module.Type, ".Pooling") {
			continue
		}
		if err := g.listed("modules.json", "", module.Path+"/config.json"); err != nil {
			return err
		}
		if dense {
			if err := g.weights(module.Path); err != nil {
				return err
			}
		}
	}
	return nil
}

// weights takes the first format that the folder has, with all its shards.
func (g gatherer) weights(folder string) error {
	for _, format := range weightFiles {
		name := path.Join(folder, format)
		var index struct {
			Shards map[string]string `json:"weight_map"`
		}
		var err error
		if strings.HasSuffix(name, ".json") {
			err = g.read(name, &index)
		} else {
			err = g.obtain(name)
		}
		if errors.Is(err, errAbsent) {
			continue
		} else if err != nil {
			return err
		}
		for _, shard := range slices.Compact(slices.Sorted(maps.Values(index.Shards))) {
			if err := g.listed(name, folder, shard); err != nil {
				return err
			}
		}
		return nil
	}
	return fmt.Errorf("it has neither %s nor %s, whole or in shards", path.Join(folder, weightFiles[0]), path.Join(folder, weightFiles[2]))
}

// listed takes a file whose name came from another file, and so is not trusted.
func (g gatherer) listed(listing, folder, name string) error {
	err := checkName(name)
	if err == nil {
		err = g.obtain(path.Join(folder, name))
	}
	if err != nil {
		return fmt.Errorf("in %s: %w", listing, err)
	}
	return nil
}

func (g gatherer) read(name string, value any) error {
	if err := g.obtain(name); err != nil {
		return err
	}
	file, err := os.Open(g.path(name))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if err := json.NewDecoder(io.LimitReader(file, maxListing)).Decode(value); err != nil {
		return fmt.Errorf("%s is not the JSON that its name promises: %w", g.path(name), err)
	}
	return nil
}
