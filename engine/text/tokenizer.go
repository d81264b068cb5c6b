// Package text turns text into the tokens of a T5 model, with the same ids as
// Hugging Face's tokenizers, and builds the vocabulary of a model that is
// trained from scratch.
package text

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"
)

// The tokens that every T5 vocabulary starts with.
const (
	Pad     = 0
	EOS     = 1
	Unknown = 2
)

const (
	boundary = "▁" // starts the first piece of a word

	maxVocabulary = 1 << 21
	longestCached = 64 // bytes
)

// cachedWords is a variable so that a test can fill the cache quickly.
var cachedWords = 1 << 21

var controlPieces = []string{Pad: "<pad>", EOS: "</s>", Unknown: "<unk>"}

// A Tokenizer is a Unigram vocabulary with its normaliser. It is safe for
// concurrent use.
type Tokenizer struct {
	source   specification
	pieces   []string
	ids      map[string]int32
	added    addedTokens
	splitter splitter
	unigram  *unigram

	mutex sync.RWMutex
	cache map[string][]int32
}

func newTokenizer(source specification) (*Tokenizer, error) {
	vocabulary := source.Model.Vocab
	if len(vocabulary)+len(source.AddedTokens) > maxVocabulary {
		return nil, fmt.Errorf("the vocabulary has more than %d tokens, which is the limit", maxVocabulary)
	}
	for id, want := range controlPieces {
		if id >= len(vocabulary) || vocabulary[id].text != want {
			return nil, errors.New("not a T5 vocabulary: it must start with <pad>, </s> and <unk>")
		}
	}
	t := &Tokenizer{source: source, ids: make(map[string]int32, len(vocabulary)), cache: map[string][]int32{}}
	for id, piece := range vocabulary {
		t.pieces = append(t.pieces, piece.text)
		t.ids[piece.text] = int32(id)
	}
	if err := t.add(source.AddedTokens); err != nil {
		return nil, err
	}
	var err error
	t.splitter, err = newSplitter(source.Normalizer, source.PreTokenizer)
	if err != nil {
		return nil, err
	}
	t.unigram, err = newUnigram(vocabulary, t.ids, t.added.ids)
	if err != nil {
		return nil, err
	}
	return t, nil
}

// Size returns the number of tokens. A model's embedding table may be longer.
func (t *Tokenizer) Size() int { return len(t.pieces) }

// Piece returns a token as the vocabulary spells it, with ▁ before the first
// piece of a word, or "" if there is no such token.
func (t *Tokenizer) Piece(id int32) string {
	if id < 0 || int(id) >= len(t.pieces) {
		return ""
	}
	return t.pieces[id]
}

// ID is the inverse of [Tokenizer.Piece].
func (t *Tokenizer) ID(piece string) (int32, bool) {
	id, ok := t.ids[piece]
	return id, ok
}

// Encode returns the tokens of text, with no EOS after them. As in Hugging
// Face's tokenizers, text that spells a special token, such as </s>, becomes it.
func (t *Tokenizer) Encode(text string) []int32 {
	ids := make([]int32, 0, len(text)/4+1)
	for text != "" {
		before, id, after := t.added.cut(text)
		for field := range fields(before) {
			ids = append(ids, t.encodeField(field)...)
		}
		if id >= 0 {
			ids = append(ids, id)
		}
		text = after
	}
	return ids
}

// Decode returns the text of ids, leaving out Pad, EOS and any id that is not
// in the vocabulary.
func (t *Tokenizer) Decode(ids []int32) string {
	var text strings.Builder
	for _, id := range ids {
		if id != Pad && id != EOS {
			text.WriteString(t.Piece(id))
		}
	}
	return strings.TrimPrefix(strings.ReplaceAll(text.String(), boundary, " "), " ")
}

// encodeField caches text as it was written, so that a repeated word is not
// even normalised again.
func (t *Tokenizer) encodeField(field string) []int32 {
	t.mutex.RLock()
	ids, cached := t.cache[field]
	t.mutex.RUnlock()
	if cached {
		return ids
	}
	for _, word := range t.splitter.words(field) {
		ids = append(ids, t.unigram.encode(boundary+word)...)
	}
	if len(field) <= longestCached {
		t.mutex.Lock()
		if len(t.cache) >= cachedWords {
			clear(t.cache)
		}
		t.cache[strings.Clone(field)] = ids
		t.mutex.Unlock()
	}
	return ids
}

// fields splits at the blanks that every normaliser leaves blank. T5's deletes
// some others, such as the vertical tab, and so joins their neighbours.
func fields(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return r == ' ' || r == '\n' || r == '\t' || r == '\r' })
}
