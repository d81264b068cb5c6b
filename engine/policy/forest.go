package policy

import (
	"ddro/docid"
	"ddro/engine/search"
	"ddro/engine/t5"
	"ddro/engine/tensor"
)

// A forest is the part of the trie that the decoder has read, for each query.
type forest struct {
	Policy
	decoder   *t5.Decoder
	positions map[search.Visit]int32
}

func (p Policy) newForest(memory t5.Memory, store *tensor.Store) *forest {
	return &forest{Policy: p, decoder: p.Model.NewDecoder(memory, store), positions: map[search.Visit]int32{}}
}

// states gives the decoder's state at each visit, as [visits, width]. One tall pass reads the visits
// and any of their ancestors that are still unread.
func (f *forest) states(visits []search.Visit) *tensor.Tensor {
	first := int32(f.decoder.Len())
	var fresh []t5.Position
	var place func(visit search.Visit, from int32) int32
	place = func(visit search.Visit, from int32) int32 {
		if at, ok := f.positions[visit]; ok && at >= from {
			return at
		}
		position := t5.Position{Input: int32(visit.Query), Parent: t5.NoParent, Token: t5.Start}
		if visit.Node != docid.Root {
			position.Parent = place(search.Visit{Query: visit.Query, Node: f.Trie.Parent(visit.Node)}, 0)
			position.Token = f.Trie.Token(visit.Node)
		}
		f.positions[visit], fresh = first+int32(len(fresh)), append(fresh, position)
		return f.positions[visit]
	}
	rows := make([]int64, len(visits))
	for i, visit := range visits {
		rows[i] = int64(place(visit, first) - first) // states are not cached, so a visit read before is read again
	}
	return f.decoder.Extend(fresh).Rows(f.Model.Device.Ints(rows))
}
