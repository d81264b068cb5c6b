package models

import (
	"maps"
	"slices"
	"strings"

	"ddro/docid"
	"ddro/engine/internal/prepared"
	"ddro/engine/lowrank"
	"ddro/engine/t5"
)

// A meaningEditor does for the encoder's part of a model's vectors what lowrank.Adjust does for the rest.
type meaningEditor struct {
	bag     *t5.BagEditor
	lexical int // the values that come before that part
	width   int
}

// refit gives the part of each term that a token from firstNew on has, and of each row.
func (e meaningEditor) refit(encoder Encoder, docids *prepared.Docids, termOf []int32, vocabulary int, idf func(term int) float32,
	rowOf map[int32]int, fresh []bool, firstNew int,
) (inputs, outputs lowrank.Vectors, err error) {
	spellings := termWords(docids, termOf, vocabulary)
	// wordsOf lists the terms of some tokens that are words, each by the first of those that has it.
	wordsOf := func(first, end, most int) (tokens []int, words []string, weights []float32) {
		seen := map[int32]bool{}
		for token := first; token < min(end, len(termOf)) && len(words) < most; token++ {
			isWord := strings.HasPrefix(docids.Tokenizer.Piece(int32(token)), "▁") // and no docid's own token
			if term := termOf[token]; isWord && spellings[term] != "" && !seen[term] {
				seen[term] = true
				tokens, words, weights = append(tokens, token), append(words, spellings[term]), append(weights, idf(int(term)))
			}
		}
		return tokens, words, weights
	}

	inputs = lowrank.Vectors{Length: e.width, Values: make([]float32, vocabulary*e.width)}
	outputs = lowrank.Vectors{Length: e.width, Values: make([]float32, len(rowOf)*e.width)}
	for token, row := range rowOf {
		if int(token) < firstNew {
			copy(outputs.At(row), e.bag.Output(int(token))[e.lexical:])
		}
	}
	tokens, words, weights := wordsOf(0, firstNew, projectedWords)
	if len(words) == 0 {
		return inputs, outputs, nil
	}
	parts := lowrank.Vectors{Length: e.width}
	for _, token := range tokens {
		parts.Values = append(parts.Values, e.bag.Input(token)[e.lexical:]...)
	}
	p, err := fitProjection(encoder, words, weights, parts)
	if err != nil {
		return inputs, outputs, err
	}

	tokens, words, weights = wordsOf(firstNew, len(termOf), len(termOf))
	parts, err = p.words(words, weights)
	if err != nil {
		return inputs, outputs, err
	}
	for i, token := range tokens {
		copy(inputs.At(int(termOf[token])), parts.At(i))
	}
	documents, err := p.documents()
	if err != nil {
		return inputs, outputs, err
	}
	return inputs, outputs, moveRows(outputs, documents, docids.Table, docids.Trie, rowOf, fresh)
}

// moveRows moves each row as the fresh documents move the mean of those beneath it. A row that the
// others had no use for starts from that mean.
func moveRows(rows lowrank.Vectors, m meaning, table *docid.Table, trie *docid.Trie, rowOf map[int32]int, fresh []bool) error {
	kept, err := trieWithout(fresh, table)
	if kept == nil {
		return err
	}
	_, keptRowOf := choices(kept)
	now, before := m.byToken(trie, rowOf), m.byToken(kept, keptRowOf)
	x, y := lowrank.Vectors{Length: rows.Length}, lowrank.Vectors{Length: rows.Length}
	for _, token := range slices.Sorted(maps.Keys(keptRowOf)) {
		x.Values, y.Values = append(x.Values, before.At(keptRowOf[token])...), append(y.Values, rows.At(rowOf[token])...)
	}
	factor, offset := fitLine(x, y)
	for token, row := range rowOf {
		if keptRow, used := keptRowOf[token]; used {
			addScaled(now.At(row), -1, before.At(keptRow))
		} else {
			copy(rows.At(row), offset)
		}
		addScaled(rows.At(row), factor, now.At(row))
	}
	return nil
}
