package tensor

import (
	"slices"

	"github.com/sugarme/gotch/libtch"
)

const (
	// CUDA's fused attention copies a bias, in every layer, unless its rows are a multiple of this.
	keyAlignment = 8
	// The bias of a key that may not be seen. Every row has one that may, padding included: the fused
	// backward pass would otherwise subtract two numbers this large, and take the exponential of their rounding.
	hiddenBias = -1e9
)

// padded is a Pattern for libtorch's fused attention, which takes groups of one size.
type padded struct {
	groups, heads, height, width int
	padQueries, padKeys          *Tensor // the packed row at each place of [groups, height] and of [groups, width]
	unpad                        *Tensor // each packed query's place
	bias                         *Tensor // [groups, heads or 1, height or 1, width], in the type of the products
}

// A grid is a padded's indexes, while they are still on the host.
type grid struct {
	height, width              int
	padQueries, padKeys, unpad []int64
	absent                     []int64 // [groups, width]: 1 where there is no key
}

func newGrid(groups []Group) grid {
	var g grid
	rows := 0
	for _, group := range groups {
		g.height, g.width, rows = max(g.height, len(group.Queries)), max(g.width, len(group.Keys)), rows+len(group.Queries)
	}
	g.width = (g.width + keyAlignment - 1) / keyAlignment * keyAlignment
	g.padQueries, g.padKeys, g.unpad = make([]int64, len(groups)*g.height), make([]int64, len(groups)*g.width), make([]int64, rows)
	g.absent = slices.Repeat([]int64{1}, len(g.padKeys))
	for i, group := range groups {
		for q, row := range group.Queries {
			g.padQueries[i*g.height+q], g.unpad[row] = int64(row), int64(i*g.height+q)
		}
		for k, row := range group.Keys {
			g.padKeys[i*g.width+k], g.absent[i*g.width+k] = int64(row), 0
		}
	}
	return g
}

// upload takes the grid to a device in one copy, along with the lists that its bias is to be made from.
func (g grid) upload(d Device, heads int, more ...[]int64) (*padded, []*Tensor) {
	lists := append([][]int64{g.padQueries, g.padKeys, g.unpad}, more...)
	all, parts, start := d.Ints(slices.Concat(lists...)), make([]*Tensor, len(lists)), 0
	for i, list := range lists {
		parts[i], start = all.Narrow(0, start, len(list)), start+len(list)
	}
	return &padded{
		groups: len(g.padKeys) / g.width, heads: heads, height: g.height, width: g.width,
		padQueries: parts[0], padKeys: parts[1], unpad: parts[2],
	}, parts[3:]
}

// attentionType is that in which attention takes what Linear gives.
func (d Device) attentionType(precision Type) Type {
	if d.fusesProducts(precision) {
		return Float32
	}
	return precision
}

// mask is [groups, 1, 1, width].
func (p *padded) mask(absent *Tensor, kind Type) *Tensor {
	return absent.To(kind).Scale(hiddenBias).Reshape(p.groups, 1, 1, p.width)
}

// dense lays a bias out in order, with the strides that CUDA's attention checks even where a size is 1.
func dense(bias *Tensor) *Tensor { return bias.Reshape(-1).Reshape(bias.Shape()...) }

// paddedWhole is for groups in which every query sees every key, with no bias.
func (d Device) paddedWhole(groups []Group, heads int, kind Type) *padded {
	g := newGrid(groups)
	p, lists := g.upload(d, heads, g.absent)
	p.bias = p.mask(lists[0], kind)
	return p
}

// paddedSparse uploads only the pairs that are not Hidden, since in a tree most are.
func (d Device) paddedSparse(groups []Group, table *Tensor, heads int, kind Type) *padded {
	g := newGrid(groups)
	var places, buckets []int64
	for i, group := range groups {
		for q := range g.height {
			first := int64((i*g.height + q) * g.width)
			if q >= len(group.Queries) {
				places, buckets = append(places, first), append(buckets, 0)
				continue
			}
			for k, bucket := range group.Buckets[q*len(group.Keys):][:len(group.Keys)] {
				if bucket != Hidden {
					places, buckets = append(places, first+int64(k)), append(buckets, int64(bucket))
				}
			}
		}
	}
	p, lists := g.upload(d, heads, places, buckets)
	p.bias = Scoped(func() *Tensor {
		hidden, seen := d.Zeros(kind, p.groups*p.height*p.width, heads).Shift(hiddenBias), table.Rows(lists[1]).To(kind)
		all := hidden.call(func(out *libtch.Ctensor) {
			libtch.AtgIndexCopy(out, hidden.live(), 0, hidden.with(lists[0]), hidden.with(seen))
		})
		return dense(all.Reshape(p.groups, p.height, p.width, heads).Permute(0, 3, 1, 2))
	})
	return p
}

// paddedRelative uploads a bucket for each offset, and spreads them over the pairs on the device.
func (d Device) paddedRelative(groups []Group, bucket func(offset int) int16, table *Tensor, heads int, kind Type) *padded {
	g := newGrid(groups)
	// Query q and key k are at byOffset[down[q] + across[k]].
	byOffset, down, across := make([]int64, g.height-1+g.width), make([]int64, g.height), make([]int64, g.width)
	for i := range byOffset {
		byOffset[i] = int64(bucket(i - (g.height - 1)))
	}
	for q := range down {
		down[q] = int64(g.height - 1 - q)
	}
	for k := range across {
		across[k] = int64(k)
	}
	p, lists := g.upload(d, heads, byOffset, down, across, g.absent)
	p.bias = Scoped(func() *Tensor {
		offsets := lists[1].Reshape(-1, 1).Add(lists[2]).Reshape(-1)
		shared := table.Rows(lists[0]).Rows(offsets).To(kind).Reshape(1, p.height, p.width, heads).Permute(0, 3, 1, 2)
		return dense(dense(shared).Add(p.mask(lists[3], kind)))
	})
	return p
}

func (p *padded) Attend(queries, keysValues *Tensor, dropout float64) *Tensor {
	inner, kind := queries.Shape()[1], p.bias.Type()
	split := func(x *Tensor) *Tensor { // [groups, heads, rows, size]
		return x.To(kind).Reshape(p.groups, -1, p.heads, inner/p.heads).Permute(0, 2, 1, 3)
	}
	q := split(queries.Rows(p.padQueries))
	k, v := split(keysValues.Narrow(1, 0, inner).Rows(p.padKeys)), split(keysValues.Narrow(1, inner, inner).Rows(p.padKeys))
	if !tracking {
		dropout = 0
	}
	mixed := q.call(func(out *libtch.Ctensor) {
		libtch.AtgScaledDotProductAttention(out, q.live(), q.with(k), q.with(v), q.with(p.bias), dropout, 0, 1, 0)
	})
	return mixed.Permute(0, 2, 1, 3).Reshape(-1, inner).Rows(p.unpad)
}
