package t5

import "ddro/engine/tensor"

// A Position is one token that the decoder reads. Positions form a tree for each input, so sequences
// that share a prefix share its work, and a beam search never has to reorder its cache.
type Position struct {
	Input  int32
	Parent int32 // the number of the position before it, or NoParent
	Token  int32
}

// NoParent marks the first position of a tree, whose token is Start.
const NoParent = -1

// A Decoder grows trees of positions over one Memory.
type Decoder struct {
	model     *Model
	inputRows [][]int32
	positions []Position
	store     *tensor.Store
	cross     []*tensor.Tensor // by block: the memory's keys and values, shared by all of an input's positions
	cache     []*tensor.Tensor // by block: the positions' keys and values, with room for more
	back      []int16          // the bucket for each distance back
}

// NewDecoder keeps a key-value cache in the store, so that it can be extended from later scopes.
// With no store it is extended once, in this scope, and gradients flow through it.
func (m *Model) NewDecoder(memory Memory, store *tensor.Store) *Decoder {
	d := &Decoder{model: m, inputRows: memory.rows, store: store, cache: make([]*tensor.Tensor, m.DecoderLayers)}
	for _, b := range m.decoder.blocks {
		keysValues := m.linear(memory.States, b.cross.keysValues)
		if store != nil {
			keysValues = store.Keep(keysValues)
		}
		d.cross = append(d.cross, keysValues)
	}
	return d
}

// Len is the number of positions read so far, and so the number that the next will have.
func (d *Decoder) Len() int { return len(d.positions) }

// Extend reads positions, each after its parent, and gives their states as [positions, width] in fp32.
func (d *Decoder) Extend(positions []Position) *tensor.Tensor {
	m, first := d.model, len(d.positions)
	d.positions = append(d.positions, positions...)
	tokens := make([]int64, len(positions))
	for i, position := range positions {
		tokens[i] = int64(position.Token)
	}
	return tensor.Scoped(func() *tensor.Tensor {
		selfGroups, crossGroups := d.groups(first)
		self := m.Device.Pattern(selfGroups, m.decoder.bias.Tensor, m.Heads, m.Precision)
		cross := m.Device.Pattern(crossGroups, nil, m.Heads, m.Precision)
		x := m.embed(tokens)
		for i, b := range m.decoder.blocks {
			x = b.self.forward(m, x, self, func(h *tensor.Tensor) *tensor.Tensor { return d.remember(i, first, m.linear(h, b.self.keysValues)) })
			x = b.cross.forward(m, x, cross, func(*tensor.Tensor) *tensor.Tensor { return d.cross[i] })
			x = b.feedForward.forward(m, x)
		}
		return m.decoder.norm.forward(m, x).Dropout(m.Dropout)
	})
}

// remember adds the new positions' keys and values to a block's cache, and returns those of all positions.
func (d *Decoder) remember(block, first int, fresh *tensor.Tensor) *tensor.Tensor {
	if d.store == nil {
		return fresh
	}
	cache := d.cache[block]
	if cache == nil || cache.Shape()[0] < d.Len() {
		grown := d.store.Keep(d.model.Device.Zeros(fresh.Type(), 2*d.Len(), fresh.Shape()[1]))
		if cache != nil {
			grown.Narrow(0, 0, first).Assign(cache.Narrow(0, 0, first))
			d.store.Drop(cache)
		}
		cache, d.cache[block] = grown, grown
	}
	cache.Narrow(0, first, d.Len()-first).Assign(fresh)
	return cache
}

// groups says what the positions from `first` on attend to: their ancestors, and their input.
func (d *Decoder) groups(first int) (self, cross []tensor.Group) {
	groupOf := map[int32]int{}
	column := make([]int32, d.Len()) // a position's place among its group's keys, from 1
	for row, position := range d.positions[first:] {
		g, seen := groupOf[position.Input]
		if !seen {
			g, groupOf[position.Input] = len(self), len(self)
			self, cross = append(self, tensor.Group{}), append(cross, tensor.Group{Keys: d.inputRows[position.Input]})
		}
		group := &self[g]
		group.Queries = append(group.Queries, int32(row))
		cross[g].Queries = group.Queries
		for at := int32(first + row); at != NoParent && column[at] == 0; at = d.positions[at].Parent {
			group.Keys = append(group.Keys, at)
			column[at] = int32(len(group.Keys))
		}
	}
	for g := range self {
		group := &self[g]
		group.Buckets = make([]int16, len(group.Queries)*len(group.Keys))
		for i := range group.Buckets {
			group.Buckets[i] = tensor.Hidden
		}
		for q, row := range group.Queries {
			for at, distance := int32(first)+row, 0; at != NoParent; at, distance = d.positions[at].Parent, distance+1 {
				if distance == len(d.back) {
					d.back = append(d.back, d.model.bucket(-distance, false))
				}
				group.Buckets[q*len(group.Keys)+int(column[at])-1] = d.back[distance]
			}
		}
	}
	return self, cross
}
