package text

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
	"github.com/sugarme/tokenizer/spm"
	"golang.org/x/text/unicode/norm"
)

// A step is a normaliser or a pre-tokenizer, as tokenizer.json spells it.
type step struct {
	Type           string   `json:"type"`
	Normalizers    []step   `json:"normalizers,omitzero"`
	PreTokenizers  []step   `json:"pretokenizers,omitzero"`
	Charsmap       []byte   `json:"precompiled_charsmap,omitempty"`
	Pattern        *pattern `json:"pattern,omitempty"`
	Content        *string  `json:"content,omitempty"`
	Behavior       string   `json:"behavior,omitempty"`
	Invert         *bool    `json:"invert,omitempty"`
	StripLeft      *bool    `json:"strip_left,omitempty"`
	StripRight     *bool    `json:"strip_right,omitempty"`
	Replacement    string   `json:"replacement,omitempty"`
	PrependScheme  string   `json:"prepend_scheme,omitempty"`
	AddPrefixSpace *bool    `json:"add_prefix_space,omitempty"`

	// BertNormalizer's options.
	CleanText    *bool `json:"clean_text,omitempty"`
	SpaceHan     *bool `json:"handle_chinese_chars,omitempty"`
	StripAccents *bool `json:"strip_accents,omitempty"`
	Lowercase    *bool `json:"lowercase,omitempty"`
}

type pattern struct {
	String string `json:",omitempty"`
	Regex  string `json:",omitempty"`
}

var metaspace = step{Type: "Metaspace", Replacement: boundary, PrependScheme: "always"}

// A splitter rewrites text, step by step, until blanks part its words.
type splitter []func(string) string

func newSplitter(normalizer, preTokenizer *step) (splitter, error) {
	var s splitter
	for _, st := range append(normalizer.flatten(), preTokenizer.flatten()...) {
		rewrite, err := st.compile()
		if err != nil {
			return nil, err
		}
		if rewrite != nil {
			s = append(s, rewrite)
		}
	}
	return s, nil
}

func (s splitter) rewrite(text string) string {
	if len(s) == 0 {
		return text
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	for _, rewrite := range s {
		text = rewrite(text)
	}
	return text
}

func (s splitter) words(text string) []string { return strings.Fields(s.rewrite(text)) }

func (s *step) flatten() []step {
	if s == nil {
		return nil
	}
	if s.Type != "Sequence" {
		return []step{*s}
	}
	var steps []step
	for _, inner := range slices.Concat(s.Normalizers, s.PreTokenizers) {
		steps = append(steps, inner.flatten()...)
	}
	return steps
}

// compile returns nil for a step that splitting at blanks has already done.
func (s step) compile() (func(string) string, error) {
	switch s.Type {
	case "Strip", "WhitespaceSplit":
		return nil, nil
	case "Metaspace":
		if s.Replacement == boundary {
			return func(text string) string { return strings.ReplaceAll(text, boundary, " ") }, nil
		}
	case "BertNormalizer":
		return s.bertNormalizer(), nil
	case "BertPreTokenizer":
		return func(text string) string { return isolate(text, isPunctuation) }, nil
	case "NFC":
		return norm.NFC.String, nil
	case "NFD":
		return norm.NFD.String, nil
	case "NFKC":
		return norm.NFKC.String, nil
	case "NFKD":
		return norm.NFKD.String, nil
	case "Lowercase":
		return lowercase, nil
	case "Precompiled":
		return compileCharsmap(s.Charsmap)
	case "Replace":
		if s.Pattern != nil && s.Content != nil {
			return s.Pattern.replaceWith(strings.ReplaceAll(*s.Content, "$", "$$"))
		}
	case "Split":
		if s.Pattern != nil && s.Behavior == "Isolated" {
			return s.Pattern.replaceWith(" ${0} ")
		}
	}
	return nil, fmt.Errorf("the step %.40q is not one that ddro runs, or not in that form", s.Type)
}

// lowercase maps each character alone, as Hugging Face does, so a final sigma is not special.
func lowercase(text string) string { return strings.ToLower(strings.ReplaceAll(text, "İ", "i\u0307")) }

func (p *pattern) replaceWith(template string) (func(string) string, error) {
	expression, err := regexp.Compile(p.Regex + regexp.QuoteMeta(p.String))
	if err != nil {
		return nil, fmt.Errorf("unsupported pattern: %w", err)
	}
	return func(text string) string {
		if !strings.Contains(text, p.String) {
			return text
		}
		return expression.ReplaceAllString(text, template)
	}, nil
}

// compileCharsmap applies SentencePiece's character map as Hugging Face does: a
// grapheme of under six bytes is looked up whole, all else a character at a time.
func compileCharsmap(data []byte) (func(string) string, error) {
	if len(data) == 0 {
		return nil, nil
	}
	damaged := errors.New("the normaliser's character map is damaged")
	if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return nil, damaged
	}
	blob, units := spm.Parse(data)
	for i, unit := range units {
		if isBranch := i == 0 || unit.Label() <= 0xFF; isBranch && (uint(i)^unit.Offset())|0xFF >= uint(len(units)) {
			return nil, damaged
		}
	}
	if len(units) == 0 {
		return nil, damaged
	}
	trie, replacements := spm.NewDoubleArrayFrom(units), string(blob)
	lookUp := func(chunk string) (string, bool) {
		found := trie.CommonPrefixSearch([]byte(chunk))
		if len(found) == 0 || found[0] > len(replacements) {
			return chunk, false
		}
		replacement, _, _ := strings.Cut(replacements[found[0]:], "\x00")
		return strings.ToValidUTF8(replacement, ""), true
	}
	return func(text string) string {
		var mapped strings.Builder
		for grapheme, state := "", -1; text != ""; {
			grapheme, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
			if whole, ok := lookUp(grapheme); len(grapheme) == 1 || ok && len(grapheme) < 6 {
				mapped.WriteString(whole)
				continue
			}
			for _, r := range grapheme {
				replacement, _ := lookUp(string(r))
				mapped.WriteString(replacement)
			}
		}
		return mapped.String()
	}, nil
}
