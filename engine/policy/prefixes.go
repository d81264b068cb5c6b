package policy

import (
	"ddro/docid"
	"ddro/engine/search"
	"ddro/engine/t5"
	"ddro/engine/tensor"
)

// decodedPrefixes is the part of the trie that the decoder has read, for each query.
type decodedPrefixes struct {
	Policy
	decoder   *t5.Decoder
	positions map[search.Visit]int32
}

func (p Policy) newPrefixes(memory t5.Memory, store *tensor.Store) *decodedPrefixes {
	return &decodedPrefixes{Policy: p, decoder: p.Model.NewDecoder(memory, store), positions: map[search.Visit]int32{}}
}

// states gives the decoder's state at each visit, as [visits, width]. One tall pass reads the visits
// and any of their ancestors that are still unread.
func (d *decodedPrefixes) states(visits []search.Visit) *tensor.Tensor {
	first := int32(d.decoder.Len())
	var fresh []t5.Position
	var place func(visit search.Visit, from int32) int32
	place = func(visit search.Visit, from int32) int32 {
		if at, ok := d.positions[visit]; ok && at >= from {
			return at
		}
		position := t5.Position{Input: int32(visit.Query), Parent: t5.NoParent, Token: t5.Start}
		if visit.Node != docid.Root {
			position.Parent = place(search.Visit{Query: visit.Query, Node: d.Trie.Parent(visit.Node)}, 0)
			position.Token = d.Trie.Token(visit.Node)
		}
		d.positions[visit], fresh = first+int32(len(fresh)), append(fresh, position)
		return d.positions[visit]
	}
	rows := make([]int64, len(visits))
	for i, visit := range visits {
		rows[i] = int64(place(visit, first) - first) // states are not cached, so a visit read before is read again
	}
	return d.decoder.Extend(fresh).Rows(d.Model.Device.Ints(rows))
}
