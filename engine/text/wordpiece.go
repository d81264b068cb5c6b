package text

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"
)

// wordPiece is BERT's model: it takes the longest piece that starts a word, again and again.
type wordPiece struct {
	ids          map[string]int32
	size         int // of the vocabulary, without the added tokens that continue it
	unknown      int32
	continuation string // starts each piece but a word's first
	longestWord  int    // in characters; a longer word is unknown
}

func newWordPiece(source specification, ids map[string]int32) (*wordPiece, error) {
	model := source.Model
	unknown, ok := ids[model.UnknownToken]
	if !ok {
		return nil, fmt.Errorf("the vocabulary lacks its unknown token, %.40q", model.UnknownToken)
	}
	if model.LongestWord > longestWord {
		return nil, fmt.Errorf("max_input_chars_per_word is %d, and the limit is %d", model.LongestWord, longestWord)
	}
	return &wordPiece{ids, len(model.Vocab), unknown, model.Continuation, model.LongestWord}, nil
}

func (w *wordPiece) encode(word string) []int32 {
	if utf8.RuneCountInString(word) > w.longestWord {
		return []int32{w.unknown}
	}
	var ids []int32
	for prefix := ""; word != ""; prefix = w.continuation {
		id, length := w.longestPiece(prefix, word)
		if length == 0 {
			return []int32{w.unknown}
		}
		ids, word = append(ids, id), word[length:]
	}
	return ids
}

func (w *wordPiece) longestPiece(prefix, word string) (id int32, length int) {
	spelt := prefix + word
	for end := len(spelt); end > len(prefix); end-- {
		if id, ok := w.ids[spelt[:end]]; ok && int(id) < w.size {
			return id, end - len(prefix)
		}
	}
	return 0, 0
}

// bertNormalizer compiles the step of that name.
func (s step) bertNormalizer() func(string) string {
	isOn := func(option *bool) bool { return option == nil || *option }
	clean, spaceHan, lower := isOn(s.CleanText), isOn(s.SpaceHan), isOn(s.Lowercase)
	stripAccents := *cmp.Or(s.StripAccents, &lower)
	return func(text string) string {
		if clean {
			text = remove(text, isUnprintable)
		}
		if spaceHan {
			text = isolate(text, isHan)
		}
		if stripAccents {
			text = remove(norm.NFD.String(text), func(r rune) bool { return inCategory(r, unicode.Mn) })
		}
		if lower {
			text = lowercase(text)
		}
		return text
	}
}

// Hugging Face's tokenizers takes characters' categories from Unicode 8.
var (
	unicode8      = rangetable.Assigned("8.0.0")
	changedSince8 = map[rune]*unicode.RangeTable{
		0x166D: unicode.P, 0x1734: unicode.Mn, 0x1885: unicode.Lo, 0x1886: unicode.Lo, 0xA9BD: unicode.Mc, 0x111C9: unicode.P,
	}
)

func inCategory(r rune, categories ...*unicode.RangeTable) bool {
	if category, changed := changedSince8[r]; changed {
		return slices.Contains(categories, category)
	}
	return unicode.In(r, categories...) && unicode.Is(unicode8, r)
}

func isUnprintable(r rune) bool {
	return r == utf8.RuneError || !strings.ContainsRune("\t\n\r", r) && inCategory(r, unicode.Cc, unicode.Cf, unicode.Co)
}

// isPunctuation includes ASCII's symbols, such as $ and ^.
func isPunctuation(r rune) bool {
	return inCategory(r, unicode.P) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

// isHan covers the blocks of ideographs as Hugging Face lists them.
func isHan(r rune) bool {
	for _, block := range [...][2]rune{
		{0x3400, 0x4DBF}, {0x4E00, 0x9FFF}, {0xF900, 0xFAFF}, {0x20000, 0x2A6DF}, {0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF}, {0x2F800, 0x2FA1F},
	} {
		if block[0] <= r && r <= block[1] {
			return true
		}
	}
	return false
}

func remove(text string, unwanted func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if unwanted(r) {
			return -1
		}
		return r
	}, text)
}

// isolate puts blanks around some characters, so that each is a word.
func isolate(text string, alone func(rune) bool) string {
	var spaced strings.Builder
	for _, r := range text {
		if alone(r) {
			spaced.WriteString(" " + string(r) + " ")
		} else {
			spaced.WriteRune(r)
		}
	}
	return spaced.String()
}

// readWordList reads vocab.txt, a token a line, as transformers' BertTokenizer does.
func readWordList(path string) (specification, error) {
	data, err := readFile(path)
	if err != nil {
		return specification{}, err
	}
	var settings struct {
		Lowercase    *bool `json:"do_lower_case"`
		StripAccents *bool `json:"strip_accents"`
		SpaceHan     *bool `json:"tokenize_chinese_chars"`
	}
	err = readJSON(filepath.Join(filepath.Dir(path), "tokenizer_config.json"), &settings)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return specification{}, err
	}
	source := specification{
		Version:       formatVersion,
		Normalizer:    &step{Type: "BertNormalizer", Lowercase: settings.Lowercase, StripAccents: settings.StripAccents, SpaceHan: settings.SpaceHan},
		PreTokenizer:  &step{Type: "BertPreTokenizer"},
		PostProcessor: &postProcessor{Type: "BertProcessing", First: [2]any{"[CLS]"}, Separator: [2]any{"[SEP]"}},
	}
	source.Model.UnknownToken, source.Model.Continuation, source.Model.LongestWord = "[UNK]", "##", 100
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		token := strings.TrimRight(line, "\r\n")
		switch token {
		case "[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]":
			source.AddedTokens = append(source.AddedTokens, addedToken{ID: int32(len(source.Model.Vocab)), Content: token, Special: true})
		}
		source.Model.Vocab = append(source.Model.Vocab, piece{text: token})
	}
	return source, nil
}
