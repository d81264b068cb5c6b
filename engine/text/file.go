package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	formatVersion = "1.0"
	maxFileSize   = 128 << 20
)

// A specification is the part of tokenizer.json that decides the ids.
type specification struct {
	Version       string         `json:"version"`
	AddedTokens   []addedToken   `json:"added_tokens"`
	Normalizer    *step          `json:"normalizer"`
	PreTokenizer  *step          `json:"pre_tokenizer"`
	PostProcessor *postProcessor `json:"post_processor"` // T5's is implied
	Model         struct {
		Type         string `json:"type"` // absent from old files
		UnknownID    int    `json:"unk_id"`
		ByteFallback bool   `json:"byte_fallback"`
		Vocab        pieces `json:"vocab"`

		// WordPiece's settings.
		UnknownToken string `json:"unk_token,omitempty"`
		Continuation string `json:"continuing_subword_prefix,omitempty"`
		LongestWord  int    `json:"max_input_chars_per_word,omitempty"`
	} `json:"model"`
}

func (s *specification) isWordPiece() bool { return s.Model.LongestWord > 0 }

type piece struct {
	text  string
	score float64
}

type pieces []piece

// UnmarshalJSON reads Unigram's list of pieces with scores, or WordPiece's ids by piece.
func (p *pieces) UnmarshalJSON(data []byte) error {
	var ids map[string]int
	if bytes.HasPrefix(data, []byte("{")) && json.Unmarshal(data, &ids) == nil {
		*p = make(pieces, len(ids))
		for text, id := range ids {
			if id < 0 || id >= len(ids) {
				return fmt.Errorf("the token %.40q has id %d, in a vocabulary of %d", text, id, len(ids))
			}
			(*p)[id].text = text
		}
		return nil
	}
	notUnigram := errors.New("the vocabulary must list pieces with scores, or give each an id")
	var rows [][2]any
	if json.Unmarshal(data, &rows) != nil {
		return notUnigram
	}
	*p = make(pieces, len(rows))
	for i, row := range rows {
		text, hasText := row[0].(string)
		score, hasScore := row[1].(float64)
		if !hasText || !hasScore {
			return notUnigram
		}
		(*p)[i] = piece{text, score}
	}
	return nil
}

func (p pieces) MarshalJSON() ([]byte, error) {
	rows := make([][2]any, len(p))
	for i, piece := range p {
		rows[i] = [2]any{piece.text, spellScore(piece.score)}
	}
	return json.Marshal(rows)
}

// spellScore looks for digits that Hugging Face reads back exactly. It divides
// the digits by a power of ten, and an error in the last bit decides ties such
// as "-" + "---" against "---" + "-".
func spellScore(score float64) json.Number {
	for decimals := 1; decimals <= 19; decimals++ {
		text := strconv.FormatFloat(score, 'f', decimals, 64)
		digits, err := strconv.ParseUint(strings.Replace(strings.TrimPrefix(text, "-"), ".", "", 1), 10, 64)
		if exact, _ := strconv.ParseFloat(text, 64); err == nil && exact == score && float64(digits)/math.Pow10(decimals) == -score {
			return json.Number(text)
		}
	}
	return json.Number(strconv.FormatFloat(score, 'e', -1, 64))
}

// Load reads the tokenizer of a T5's folder: its tokenizer.json, or else its
// spiece.model with the tokens that the files beside it add.
func Load(dir string) (*Tokenizer, error) {
	source, path, err := readSpecification(dir, "spiece.model", readSentencePiece)
	if err != nil {
		return nil, err
	}
	if err := source.checkT5(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	t, err := newTokenizer(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// readSpecification reads a folder's tokenizer.json, or else a file in an older format.
func readSpecification(dir, older string, readOlder func(path string) (specification, error)) (source specification, path string, err error) {
	path = filepath.Join(dir, "tokenizer.json")
	err = readJSON(path, &source)
	if errors.Is(err, fs.ErrNotExist) {
		path = filepath.Join(dir, older)
		source, err = readOlder(path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%s has neither tokenizer.json nor %s; copy one there from the base model: %w", dir, older, fs.ErrNotExist)
	case err != nil:
	case source.Version != formatVersion:
		err = fmt.Errorf("%s: the format version is %q, and this ddro reads %q", path, source.Version, formatVersion)
	case !slices.Contains([]string{"", "Unigram", "WordPiece"}, source.Model.Type):
		err = fmt.Errorf("%s: a %.40q tokenizer, and ddro runs only Unigram and WordPiece", path, source.Model.Type)
	}
	return source, path, err
}

func (s *specification) checkT5() error {
	vocabulary := s.Model.Vocab
	startsRight := slices.EqualFunc(vocabulary[:min(len(vocabulary), len(controlPieces))], controlPieces, func(p piece, want string) bool { return p.text == want })
	switch {
	case s.isWordPiece():
		return errors.New("a WordPiece tokenizer, but T5's is Unigram")
	case !startsRight:
		return errors.New("not a T5 vocabulary: it must start with <pad>, </s> and <unk>")
	case s.Model.UnknownID != Unknown:
		return errors.New("not a T5 tokenizer: unknown characters must become token 2")
	case !slices.ContainsFunc(s.PreTokenizer.flatten(), func(s step) bool { return s.Replacement == boundary }):
		return errors.New("not a T5 tokenizer: it must start each word with ▁")
	}
	return nil
}

// Save writes a T5's tokenizer.json and tokenizer_config.json into dir, creating it if
// need be. [Load] and transformers' AutoTokenizer both read them.
func (t *Tokenizer) Save(dir string) error {
	source := t.source
	source.Model.Type = "Unigram"
	source.PreTokenizer = t.marking.spell(source.PreTokenizer)
	files := map[string]any{
		"tokenizer.json": struct {
			specification
			PostProcessor json.RawMessage `json:"post_processor"`
			Decoder       step            `json:"decoder"`
		}{source, json.RawMessage(appendEOS), metaspace},
		"tokenizer_config.json": map[string]any{
			// T5Tokenizer would put its own normaliser in place of the file's.
			"tokenizer_class":              "PreTrainedTokenizerFast",
			"model_input_names":            []string{"input_ids", "attention_mask"},
			"pad_token":                    controlPieces[Pad],
			"eos_token":                    controlPieces[EOS],
			"unk_token":                    controlPieces[Unknown],
			"clean_up_tokenization_spaces": false,
		},
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, content := range files {
		data, err := json.Marshal(content)
		if err != nil {
			return err
		}
		if err := renameio.WriteFile(filepath.Join(dir, name), data, 0o666, renameio.WithTempDir(dir)); err != nil {
			return err
		}
	}
	return nil
}

const appendEOS = `{
	"type": "TemplateProcessing",
	"single": [{"Sequence": {"id": "A", "type_id": 0}}, {"SpecialToken": {"id": "</s>", "type_id": 0}}],
	"pair": [{"Sequence": {"id": "A", "type_id": 0}}, {"SpecialToken": {"id": "</s>", "type_id": 0}},
		{"Sequence": {"id": "B", "type_id": 0}}, {"SpecialToken": {"id": "</s>", "type_id": 0}}],
	"special_tokens": {"</s>": {"id": "</s>", "ids": [1], "tokens": ["</s>"]}}
}`

func readFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s: larger than %d MB, the limit for a tokenizer file", path, maxFileSize>>20)
	}
	return os.ReadFile(path)
}

func readJSON(path string, value any) error {
	data, err := readFile(path)
	if err != nil {
		return err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err == nil {
		err = json.Unmarshal(data, value)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s: damaged at byte %d (%w); copy or download it again", path, syntax.Offset, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
