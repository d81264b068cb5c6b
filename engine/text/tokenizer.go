// Package text turns text into the tokens of a T5 or a BERT, with the same ids
// as Hugging Face's tokenizers, and builds the vocabulary of a model that is
// trained from scratch.
package text

import (
	"fmt"
	"iter"
	"math"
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

// A Tokenizer is a Unigram or WordPiece vocabulary with its normaliser. It is
// safe for concurrent use.
type Tokenizer struct {
	source specification
	pieces []string
	ids    map[string]int32

	// The stages of Encode, in order.
	literalTokens    addedTokens
	normalizer       splitter // empty if no token needs it, and then splitter has its steps
	normalizedTokens addedTokens
	splitter         splitter
	marking          marking
	model            interface{ encode(word string) []int32 }

	mutex sync.RWMutex
	cache map[string][]int32
}

func newTokenizer(source specification) (*Tokenizer, error) {
	vocabulary := source.Model.Vocab
	if len(vocabulary)+len(source.AddedTokens) > maxVocabulary {
		return nil, fmt.Errorf("the vocabulary has more than %d tokens, which is the limit", maxVocabulary)
	}
	t := &Tokenizer{
		source: source, marking: newMarking(source.PreTokenizer),
		ids: make(map[string]int32, len(vocabulary)), cache: map[string][]int32{},
	}
	for id, piece := range vocabulary {
		t.pieces = append(t.pieces, piece.text)
		t.ids[piece.text] = int32(id)
	}
	var err error
	t.normalizer, err = newSplitter(source.Normalizer, nil)
	if err != nil {
		return nil, err
	}
	t.splitter, err = newSplitter(nil, source.PreTokenizer)
	if err != nil {
		return nil, err
	}
	if err := t.add(source.AddedTokens, t.normalizer); err != nil {
		return nil, err
	}
	if len(t.normalizedTokens.bySpelling) == 0 { // so normalising can wait until a word misses the cache
		t.normalizer, t.splitter = nil, append(t.normalizer, t.splitter...)
	}
	if source.isWordPiece() {
		t.model, err = newWordPiece(source, t.ids)
	} else {
		t.model, err = newUnigram(source, t.ids)
	}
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
func (t *Tokenizer) Encode(text string) []int32 { return t.EncodeUpTo(text, math.MaxInt) }

// EncodeUpTo returns the first tokens of a text, and spends no time on the words after them.
func (t *Tokenizer) EncodeUpTo(text string, limit int) []int32 {
	ids := make([]int32, 0, min(len(text)/4+1, limit))
	for literal, literalToken := range t.literalTokens.sections(text) {
		for section, token := range t.normalizedTokens.sections(t.normalizer.rewrite(literal)) {
			followsBlank := strings.IndexFunc(section, isBlank) == 0
			for field := range fields(section) {
				if len(ids) >= limit {
					return ids[:limit]
				}
				ids = append(ids, t.encodeField(field, t.marking.marks(len(ids) == 0 && !followsBlank, followsBlank))...)
				followsBlank = true
			}
			if token != noToken {
				ids = append(ids, token)
			}
		}
		if literalToken != noToken {
			ids = append(ids, literalToken)
		}
	}
	return ids[:min(len(ids), limit)]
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
// even normalised again. marked says whether its first word starts with ▁.
func (t *Tokenizer) encodeField(field string, marked bool) []int32 {
	usual := t.marking.marks(false, true)
	if marked != usual || len(field) > longestCached {
		return t.encodeWords(field, marked, usual)
	}
	t.mutex.RLock()
	ids, cached := t.cache[field]
	t.mutex.RUnlock()
	if cached {
		return ids
	}
	ids = t.encodeWords(field, usual, usual)
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if len(t.cache) >= cachedWords {
		clear(t.cache)
	}
	t.cache[strings.Clone(field)] = ids
	return ids
}

func (t *Tokenizer) encodeWords(field string, markFirst, markRest bool) (ids []int32) {
	for i, word := range t.splitter.words(field) {
		if i == 0 && markFirst || i > 0 && markRest {
			word = boundary + word
		}
		ids = append(ids, t.model.encode(word)...)
	}
	return ids
}

// fields splits at the blanks that every normaliser leaves blank. T5's deletes
// some others, such as the vertical tab, and so joins their neighbours.
func fields(text string) iter.Seq[string] { return strings.FieldsFuncSeq(text, isBlank) }

func isBlank(r rune) bool { return r == ' ' || r == '\n' || r == '\t' || r == '\r' }
