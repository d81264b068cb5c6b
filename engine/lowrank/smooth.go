package lowrank

import (
	"cmp"
	"math"
	"slices"

	"ddro/engine/sparse"
)

const (
	neighbours = 10
	// Columns that more rows than this have are left out of the comparison: they say little, and cost the most.
	mostRows = 200
)

// Smooth adds to each row's vector a share of the weighted mean of its nearest rows', by the cosine in m.
func Smooth(rows Vectors, m sparse.Matrix, share float64) {
	byColumn, lengths := m.Transpose(), make([]float64, m.Rows())
	for row := range lengths {
		_, values := m.Row(row)
		lengths[row] = math.Sqrt(float64(dot(values, values)))
	}
	before := Vectors{rows.Length, slices.Clone(rows.Values)}
	products := sparse.NewBuilder(m.Rows())
	for row := range m.Rows() {
		columns, values := m.Row(row)
		for i, column := range columns {
			others, theirs := byColumn.Row(int(column))
			for j := 0; j < len(others) && len(others) <= mostRows; j++ {
				if other := others[j]; int(other) != row && values[i]*theirs[j] > 0 {
					products.Add(other, float64(values[i]*theirs[j])/lengths[other])
				}
			}
		}
		products.EndRow(nil)
		others, likeness := products.Row(0)
		nearest, total := greatest(likeness, neighbours)
		for _, i := range nearest {
			addScaled(rows.At(row), float32(share)*likeness[i]/total, before.At(int(others[i])))
		}
		products.Reset()
	}
}

// greatest gives the places of the n greatest values, and their sum.
func greatest(values []float32, n int) (places []int, sum float32) {
	places = make([]int, len(values))
	for i := range places {
		places[i] = i
	}
	slices.SortFunc(places, func(a, b int) int { return cmp.Or(cmp.Compare(values[b], values[a]), a-b) })
	places = places[:min(n, len(places))]
	for _, i := range places {
		sum += values[i]
	}
	return places, sum
}
