package text

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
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
	longestPart = 2048
	// A word of more bytes than this is unknown, whatever Hugging Face makes of it.
	longestWord = 4096
	// The library remembers every word for minutes, so a model is replaced after this many.
	wordsPerModel = 1 << 14
	// The library scans its whole vocabulary for every word. So there are several
	// smaller models, and a word's first letter chooses one. Each leaves out the
	// word-starting pieces whose first letter belongs to another.
	shards = 8
)

// unigram finds a word's most probable pieces with sugarme/tokenizer's model,
// and makes up for where that differs from Hugging Face's.
type unigram struct {
	vocabulary   []piece
	ids          map[string]int32 // may go on past the vocabulary
	unknown      int32
	unknownScore float64
	bestSplit    float64 // no two pieces score more
	longLengths  []int   // of the pieces beyond the library's reach
	shards       [shards]struct {
		model atomic.Pointer[library.Unigram]
		words atomic.Int64
	}
}

func newUnigram(source specification, ids map[string]int32) (*unigram, error) {
	model := source.Model
	if model.ByteFallback || model.UnknownID < 0 || model.UnknownID >= len(model.Vocab) {
		return nil, errors.New("unknown characters must become the vocabulary's unknown token, and not bytes")
	}
	u := &unigram{vocabulary: model.Vocab, ids: ids, unknown: int32(model.UnknownID), bestSplit: math.Inf(-1)}
	neverSplit := map[string]bool{} // the tokens that are cut out before a word gets here
	for _, token := range source.AddedTokens {
		neverSplit[token.Content] = !token.SingleWord
	}
	for _, p := range model.Vocab {
		if !(p.score <= 0 && p.score > -math.MaxFloat32) {
			return nil, fmt.Errorf("the piece %.40q has the score %v, which is not a log-probability", p.text, p.score)
		}
		u.unknownScore = min(u.unknownScore, p.score-unknownPenalty)
		if !neverSplit[p.text] {
			u.bestSplit = max(u.bestSplit, 2*p.score)
		}
		if len(p.text) > libraryReach && !slices.Contains(u.longLengths, len(p.text)) {
			u.longLengths = append(u.longLengths, len(p.text))
		}
	}
	return u, nil
}

func (u *unigram) id(piece string) (int32, bool) {
	id, ok := u.ids[piece]
	return id, ok && int(id) < len(u.vocabulary)
}

// shardOf gives the shard of a piece or word that starts with ▁. Other pieces are in every shard.
func shardOf(text string) (shard int, only bool) {
	rest, starts := strings.CutPrefix(text, boundary)
	if !starts || rest == "" {
		return 0, false
	}
	first, _ := utf8.DecodeRuneInString(rest)
	return int(first) % shards, true
}

func (u *unigram) modelFor(word string) *library.Unigram {
	index, _ := shardOf(word)
	shard := &u.shards[index]
	if model := shard.model.Load(); model != nil && shard.words.Add(1)%wordsPerModel != 0 {
		return model
	}
	// The library takes its least score for an unknown character's. No text holds this piece.
	scores := []library.TokenScore{{Token: "\xff", Score: u.unknownScore * scoreScale}}
	for _, p := range u.vocabulary {
		if home, only := shardOf(p.text); !only || home == index {
			scores = append(scores, library.TokenScore{Token: p.text, Score: p.score * scoreScale})
		}
	}
	model, _ := library.NewUnigramBuilder().Vocab(scores).UnkID(0).Build() // fails only if token 0 is missing
	shard.model.Store(model)
	return model
}

// encode takes valid UTF-8.
func (u *unigram) encode(word string) []int32 {
	if id, ok := u.id(word); ok && u.vocabulary[id].score > u.bestSplit {
		return []int32{id}
	}
	if len(word) > len(boundary)+longestWord {
		return []int32{u.unknown}
	}
	var ids []int32
	for word != "" {
		end := min(len(word), longestPart)
		for end < len(word) && !utf8.RuneStart(word[end]) {
			end--
		}
		ids = append(ids, u.best(word[:end], map[int]spelling{}).ids...)
		word = word[end:]
	}
	return slices.CompactFunc(ids, func(a, b int32) bool { return a == u.unknown && b == u.unknown })
}

type spelling struct {
	ids   []int32
	score float64
}

// best compares the library's spelling with each spelling that uses a piece longer
// than libraryReach. tails caches the answers for the word's endings, by length.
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
			id, ok := u.id(word[start : start+length])
			if !ok {
				continue
			}
			head, tail := u.withShortPieces(word[:start]), u.best(word[start+length:], tails)
			if score := head.score + u.vocabulary[id].score + tail.score; score > best.score {
				best = spelling{slices.Concat(head.ids, []int32{id}, tail.ids), score}
			}
		}
	}
	tails[len(word)] = best
	return best
}

func (u *unigram) withShortPieces(word string) spelling {
	tokens, _ := u.modelFor(word).Tokenize(word) // fails only without an unknown token
	s := spelling{ids: make([]int32, len(tokens))}
	for i, token := range tokens {
		if id, ok := u.id(token.Value); ok {
			s.ids[i], s.score = id, s.score+u.vocabulary[id].score
		} else {
			s.ids[i], s.score = u.unknown, s.score+u.unknownScore*float64(utf8.RuneCountInString(token.Value))
		}
	}
	return s
}
