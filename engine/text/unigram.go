package text

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	library "github.com/sugarme/tokenizer/model/unigram"
)

const (
	// The library adds 0.1 a byte to each score, which Hugging Face does not,
	// and the rounding breaks ties differently. Next to scores this large the
	// addition has no effect, and scaling by a power of two is exact.
	scoreScale = 0x1p100
	// An unknown character scores this much less than the rarest piece.
	unknownPenalty = 10
	// The library never tries a longer piece, in bytes.
	libraryReach = 20
	// The library's time is quadratic in a word's length, so a longer word is
	// encoded in parts of this many bytes. Hugging Face may differ at the cuts.
	longestWord = 2048
	// The library remembers every word for minutes, so it is replaced after this many.
	libraryWords = 1 << 16
)

// unigram finds a word's most probable pieces with sugarme/tokenizer's model,
// and makes up for where that differs from Hugging Face's.
type unigram struct {
	scores      []library.TokenScore // the vocabulary, then the score of an unknown character
	bestSplit   float64              // no two pieces score more
	longLengths []int                // of the pieces beyond the library's reach
	model       atomic.Pointer[library.Unigram]
	words       atomic.Int64
}

func newUnigram(vocabulary []piece, added map[string]int32) (*unigram, error) {
	u := &unigram{scores: make([]library.TokenScore, 0, len(vocabulary)+1), bestSplit: math.Inf(-1)}
	least := 0.0
	for _, p := range vocabulary {
		if !(p.score <= 0 && p.score > -math.MaxFloat32) {
			return nil, fmt.Errorf("the piece %.40q has the score %v, which is not a log-probability", p.text, p.score)
		}
		u.scores = append(u.scores, library.TokenScore{Token: p.text, Score: p.score * scoreScale})
		least = min(least, p.score)
		if _, ok := added[p.text]; !ok {
			u.bestSplit = max(u.bestSplit, 2*p.score*scoreScale)
		}
		if len(p.text) > libraryReach && !slices.Contains(u.longLengths, len(p.text)) {
			u.longLengths = append(u.longLengths, len(p.text))
		}
	}
	// The library takes its least score for an unknown character's; no text has this piece.
	u.scores = append(u.scores, library.TokenScore{Token: "\xff", Score: (least - unknownPenalty) * scoreScale})
	return u, u.renew()
}

func (u *unigram) renew() error {
	model, err := library.NewUnigramBuilder().Vocab(u.scores).UnkID(Unknown).Build()
	if err == nil {
		u.model.Store(model)
	}
	return err
}

// encode takes valid UTF-8.
func (u *unigram) encode(word string) []int32 {
	if id, ok := u.model.Load().TokenToId(word); ok && u.scores[id].Score > u.bestSplit {
		return []int32{int32(id)}
	}
	var ids []int32
	for word != "" {
		end := min(len(word), longestWord)
		for end < len(word) && !utf8.RuneStart(word[end]) {
			end--
		}
		ids = append(ids, u.best(word[:end], map[int]spelling{}).ids...)
		word = word[end:]
	}
	return slices.CompactFunc(ids, func(a, b int32) bool { return a == Unknown && b == Unknown })
}

type spelling struct {
	ids   []int32
	score float64
}

// best weighs the library's spelling against each that uses a piece beyond its
// reach. tails remembers the answers for the word's endings, by length.
func (u *unigram) best(word string, tails map[int]spelling) spelling {
	if known, ok := tails[len(word)]; ok {
		return known
	}
	best := u.withShortPieces(word)
	for start := range word {
		for _, length := range u.longLengths {
			if start+length > len(word) {
				continue
			}
			id, ok := u.model.Load().TokenToId(word[start : start+length])
			if !ok {
				continue
			}
			head, tail := u.withShortPieces(word[:start]), u.best(word[start+length:], tails)
			if score := head.score + u.scores[id].Score + tail.score; score > best.score {
				best = spelling{slices.Concat(head.ids, []int32{int32(id)}, tail.ids), score}
			}
		}
	}
	tails[len(word)] = best
	return best
}

func (u *unigram) withShortPieces(word string) spelling {
	if u.words.Add(1)%libraryWords == 0 {
		_ = u.renew() // these arguments have built before
	}
	tokens, _ := u.model.Load().Tokenize(word) // fails only without an unknown token
	s := spelling{ids: make([]int32, len(tokens))}
	for i, token := range tokens {
		s.ids[i] = int32(token.Id)
		if token.Id == Unknown {
			s.score += u.scores[len(u.scores)-1].Score * float64(utf8.RuneCountInString(token.Value))
		} else {
			s.score += u.scores[token.Id].Score
		}
	}
	return s
}
