package tensor

import (
	"slices"

	"ddro/engine/tensor/internal/native"
)

// A Group is some query rows and the key rows that they may attend to.
type Group struct {
	Queries, Keys []int32
	// Buckets is [queries][keys]: each pair's row in the bias table, or Hidden. It is nil where
	// every query sees every key, with no bias.
	Buckets []int16
}

// Hidden marks a key that a query may not see.
const Hidden = -1

// Past this many keys a query, libtorch's tiled attention is faster than following links.
const mostLinks = 160

// A Pattern says who attends to whom among packed rows, so that no other layer need see padding.
// One pattern serves every layer of a stack.
type Pattern interface {
	// Attend is T5's attention, which does not scale its scores. The queries are [rows, heads·size], and
	// keysValues is [key rows, 2·heads·size]. Dropout acts only inside Differentiate.
	Attend(queries, keysValues *Tensor, dropout float64) *Tensor
}

// Pattern prepares attention. Each query row stands in exactly one group and sees at least one key, and
// no key stands in two. The bias table is [buckets, heads], or nil if the groups have no buckets.
// The precision is that of the products before it.
func (d Device) Pattern(groups []Group, table *Tensor, heads int, precision Type) Pattern {
	if d.fuses() {
		if l := link(groups, table, heads); l != nil {
			return l
		}
	}
	if table == nil {
		return d.paddedWhole(groups, heads, d.attentionType(precision))
	}
	return d.paddedSparse(groups, table, heads, d.attentionType(precision))
}

// Relative is the Pattern of sequences, each given as its rows, in which every row sees all its own
// sequence's. A key that lies some offset after its query has that offset's bucket.
func (d Device) Relative(sequences [][]int32, bucket func(offset int) int16, table *Tensor, heads int, precision Type) Pattern {
	groups, rows, links := make([]Group, len(sequences)), 0, 0
	for i, sequence := range sequences {
		groups[i], rows, links = Group{Queries: sequence, Keys: sequence}, rows+len(sequence), links+len(sequence)*len(sequence)
	}
	if !d.fuses() || links > mostLinks*rows {
		return d.paddedRelative(groups, bucket, table, heads, d.attentionType(precision))
	}
	byLength := map[int][]int16{}
	for i, sequence := range sequences {
		if byLength[len(sequence)] == nil {
			byLength[len(sequence)] = squareOf(bucket, len(sequence))
		}
		groups[i].Buckets = byLength[len(sequence)]
	}
	return d.Pattern(groups, table, heads, precision)
}

// squareOf gives the Buckets of a sequence of some length.
func squareOf(bucket func(offset int) int16, length int) []int16 {
	byOffset := make([]int16, 2*length)
	for i := range byOffset {
		byOffset[i] = bucket(i - length)
	}
	buckets := make([]int16, 0, length*length)
	for query := range length {
		buckets = append(buckets, byOffset[length-query:][:length]...)
	}
	return buckets
}

// linked is a Pattern for the CPU's kernel, which follows a link from each query to each of its keys.
type linked struct {
	links, table             *Tensor
	groups, queries, keyRows int
}

// link gives nil where the links would be too many.
func link(groups []Group, table *Tensor, heads int) *linked {
	rows, links := 0, 0
	l := &linked{table: table, groups: len(groups)}
	for _, group := range groups {
		rows, links = rows+len(group.Queries), links+len(group.Queries)*len(group.Keys)
		l.keyRows = max(l.keyRows, int(slices.Max(group.Keys))+1)
		for _, bucket := range group.Buckets {
			if bucket == Hidden {
				links--
			}
		}
	}
	if links > mostLinks*rows {
		return nil
	}
	all := make([]int32, len(groups)+1+2*rows+1+2*links)
	rest := all
	take := func(n int) (part []int32) { part, rest = rest[:n], rest[n:]; return part }
	groupStarts, queries, starts, keys, buckets := take(len(groups)+1), take(rows), take(rows+1), take(links), take(links)
	at := 0
	for g, group := range groups {
		for q, row := range group.Queries {
			for k, key := range group.Keys {
				bucket := int16(0)
				if group.Buckets != nil {
					bucket = group.Buckets[q*len(group.Keys)+k]
				}
				if bucket != Hidden {
					keys[at], buckets[at] = key, int32(bucket)
					at++
				}
			}
			queries[l.queries], starts[l.queries+1] = row, int32(at)
			l.queries++
		}
		groupStarts[g+1] = int32(l.queries)
	}
	l.links = upload(CPU, all, int32s, nil)
	if table == nil {
		l.table = CPU.Zeros(Float32, 1, heads)
	}
	return l
}

func (l *linked) Attend(queries, keysValues *Tensor, dropout float64) *Tensor {
	if shape := queries.Shape(); shape[0] != l.queries {
		fail("tensor: %d queries for a pattern of %d", shape[0], l.queries)
	}
	keysValues.needShape(l.keyRows, 2*queries.Shape()[1])
	if !tracking {
		dropout = 0
	}
	return adopt(native.Attend(queries.fp32(), keysValues.fp32(), l.table.fp32(), l.links.raw(), l.groups, dropout))
}
