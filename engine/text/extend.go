package text

import (
	"fmt"
	"slices"
)

// Extend gives a tokenizer that has all of t's tokens under their own ids and, from firstFree on, those of
// some of another's that t lacks. Both must be from [Build]. The ids between go to pieces that no text can spell.
func (t *Tokenizer) Extend(other *Tokenizer, wanted []int32, firstFree int) (*Tokenizer, error) {
	var added []piece
	for _, id := range slices.Compact(slices.Sorted(slices.Values(wanted))) {
		if _, known := t.ids[other.Piece(id)]; !known {
			added = append(added, other.source.Model.Vocab[id])
		}
	}
	if len(added) == 0 {
		return t, nil
	}
	source := t.source
	source.Model.Vocab = slices.Clone(source.Model.Vocab)
	for id := len(source.Model.Vocab); id < firstFree; id++ {
		source.Model.Vocab = append(source.Model.Vocab, piece{fmt.Sprintf("%s<docid_%d>", boundary, id), characterScore})
	}
	source.Model.Vocab = append(source.Model.Vocab, added...)
	return newTokenizer(source)
}
