package sentence

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const minTokens, usualTokens, maxTokens = 8, 512, 2048

// A pipeline is what a sentence-transformers folder says of how a text becomes a vector.
type pipeline struct {
	Tokens    int  `json:"max_seq_length"`
	LowerCase bool `json:"do_lower_case"`

	prefixes   [2]string // by Role
	firstToken bool      // pool by taking the first token's state, and not the mean
	layers     []layer
}

// readPipeline gives a plain Hugging Face folder mean pooling and no layers.
func readPipeline(dir string) (pipeline, error) {
	var p pipeline
	var tokenizer struct {
		Length float64 `json:"model_max_length"` // where newer folders keep it; 1e30 means none
	}
	var modules []struct{ Path, Type string }
	var prompts struct {
		ByName  map[string]string `json:"prompts"`
		Default string            `json:"default_prompt_name"`
	}
	for name, value := range map[string]any{
		"sentence_bert_config.json": &p, "tokenizer_config.json": &tokenizer, "modules.json": &modules, "config_sentence_transformers.json": &prompts,
	} {
		if err := readJSON(filepath.Join(dir, name), value); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return p, err
		}
	}
	if p.Tokens == 0 && tokenizer.Length <= maxTokens {
		p.Tokens = int(tokenizer.Length)
	}
	p.Tokens = min(max(cmp.Or(p.Tokens, usualTokens), minTokens), maxTokens)
	named := prompts.ByName
	p.prefixes[Query] = cmp.Or(named["query"], named[prompts.Default])
	p.prefixes[Document] = cmp.Or(named["document"], named["passage"], named["corpus"], named[prompts.Default])
	if p.prefixes == [2]string{} && isE5(dir) {
		p.prefixes = [2]string{Query: "query: ", Document: "passage: "}
	}
	for _, module := range modules {
		var err error
		switch folder := filepath.Join(dir, module.Path); className(module.Type) {
		case "Transformer":
		case "Pooling":
			err = p.readPooling(filepath.Join(folder, "config.json"))
		case "Normalize":
			p.layers = append(p.layers, layer{})
		case "Dense":
			dense := layer{dir: folder, Biased: true, Activation: "Tanh"}
			err = readJSON(filepath.Join(folder, "config.json"), &dense)
			if name := className(dense.Activation); err == nil && name != "Identity" && name != "Tanh" {
				err = fmt.Errorf("%s has the activation %.60q, and ddro runs only Identity and Tanh", folder, dense.Activation)
			}
			p.layers = append(p.layers, dense)
		default:
			err = fmt.Errorf("%s has a %.60q module, and ddro runs only Pooling, Dense and Normalize", dir, module.Type)
		}
		if err != nil {
			return p, err
		}
	}
	return p, nil
}

func className(path string) string { return path[strings.LastIndex(path, ".")+1:] }

var e5Name = regexp.MustCompile(`(?i)(^|-)e5-(small|base|large)(-v2|-unsupervised)?$`)

// isE5 goes by the folder's name, because the E5 models state their prefixes only in their README.
func isE5(dir string) bool {
	if parent := filepath.Dir(dir); filepath.Base(parent) == "snapshots" { // in the hub's cache
		dir = filepath.Dir(parent)
	}
	return e5Name.MatchString(filepath.Base(dir))
}

// readPooling knows both spellings: a flag for each mode, and the name of one.
func (p *pipeline) readPooling(path string) error {
	var settings map[string]any
	if err := readJSON(path, &settings); err != nil {
		return err
	}
	var modes []string
	for key, value := range settings {
		if mode, isFlag := strings.CutPrefix(key, "pooling_mode_"); isFlag && value == true {
			modes = append(modes, mode)
		}
	}
	if named, ok := settings["pooling_mode"]; ok {
		modes = strings.Fields(strings.Trim(fmt.Sprint(named), "[]"))
	}
	slices.Sort(modes)
	switch mode := strings.Join(modes, " and "); mode {
	case "", "mean", "mean_tokens":
	case "cls", "cls_token":
		p.firstToken = true
	default:
		return fmt.Errorf("%s pools by %.60q, and ddro pools only by the mean or the first token", path, mode)
	}
	if settings["include_prompt"] == false && p.prefixes != [2]string{} && !p.firstToken {
		return fmt.Errorf("%s has include_prompt off, and ddro takes the mean of every token", path)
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
