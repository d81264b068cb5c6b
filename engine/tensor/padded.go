package tensor

import "github.com/sugarme/gotch/libtch"

// padded is a Pattern for libtorch's fused attention, which takes groups of one size.
type padded struct {
	heads         int
	queries, keys padding
	bias          *Tensor // [groups, heads or 1, queries, keys]
}

// padding maps packed rows to a [groups, width] grid, and back.
type padding struct {
	groups, width int
	pad, unpad    *Tensor
}

func (d Device) padding(groups []Group, rowsOf func(Group) []int32, invert bool) padding {
	p := padding{groups: len(groups)}
	rows := 0
	for _, group := range groups {
		p.width, rows = max(p.width, len(rowsOf(group))), rows+len(rowsOf(group))
	}
	pad, unpad := make([]int64, p.groups*p.width), make([]int64, rows)
	for g, group := range groups {
		for i, row := range rowsOf(group) {
			pad[g*p.width+i] = int64(row)
			if invert {
				unpad[row] = int64(g*p.width + i)
			}
		}
	}
	p.pad = d.Ints(pad)
	if invert {
		p.unpad = d.Ints(unpad)
	}
	return p
}

func (d Device) padded(groups []Group, table *Tensor, heads int) *padded {
	p := &padded{
		heads:   heads,
		queries: d.padding(groups, func(g Group) []int32 { return g.Queries }, true),
		keys:    d.padding(groups, func(g Group) []int32 { return g.Keys }, false),
	}
	height, width := p.queries.width, p.keys.width
	if table == nil {
		table, height = d.Zeros(Float32, 1, 1), 1
	}
	hidden := table.Shape()[0]
	buckets := make([]int64, len(groups)*height*width)
	for i := range buckets {
		buckets[i] = int64(hidden)
	}
	for g, group := range groups {
		for q := range min(height, len(group.Queries)) {
			row := buckets[(g*height+q)*width:]
			for k := range group.Keys {
				if group.Buckets == nil {
					row[k] = 0
				} else if bucket := group.Buckets[q*len(group.Keys)+k]; bucket != Hidden {
					row[k] = int64(bucket)
				}
			}
		}
	}
	// Not -Inf, which would make NaN of a padding row.
	table = Concat(table, d.Zeros(Float32, 1, table.Shape()[1]).Shift(-1e9))
	p.bias = table.Rows(d.Ints(buckets)).Reshape(len(groups), height, width, -1).Permute(0, 3, 1, 2).unary(libtch.AtgContiguous)
	return p
}

func (p *padded) Attend(queries, keysValues *Tensor, dropout float64) *Tensor {
	inner, kind := queries.Shape()[1], queries.Type()
	split := func(x *Tensor, grid padding) *Tensor { // [groups, heads, width, size]
		return x.Rows(grid.pad).Reshape(grid.groups, grid.width, p.heads, -1).Permute(0, 2, 1, 3)
	}
	q := split(queries, p.queries)
	k, v := split(keysValues.Narrow(1, 0, inner), p.keys), split(keysValues.Narrow(1, inner, inner), p.keys)
	if !tracking {
		dropout = 0
	}
	mixed := q.call(func(out *libtch.Ctensor) {
		libtch.AtgScaledDotProductAttention(out, q.handle, q.with(k), q.with(v), q.with(p.bias.To(kind)), dropout, 0, 1, 0)
	})
	return mixed.Permute(0, 2, 1, 3).Reshape(-1, inner).Rows(p.queries.unpad)
}
