// Package lowrank gives each row and each column of a sparse matrix a short vector, such that their dot
// products are near the matrix's entries.
//
// A truncated SVD would keep the common columns and lose the rare ones, which are those that tell
// documents apart. So this is weighted least squares, solved for each side in turn:
//
//	Σ over entries that are present of (row · column − entry)²  +  Σ over the rest of weight(column) · (row · column)²
//
// A column's weight grows with the number of rows that have it, as does the chance that a query has it.
package lowrank

import (
	"context"
	"math/rand/v2"

	"ddro/engine/sparse"
)

const (
	// Rounds is the number of times that each side is solved for. More changed no ranking that we measured.
	Rounds = 3
	// The weight of the absent entries of a column that every row has.
	absence = 0.7
)

// Vectors are of one length, end to end.
type Vectors struct {
	Length int
	Values []float32
}

func newVectors(count, length int) Vectors { return Vectors{length, make([]float32, count*length)} }

// Len is their number.
func (v Vectors) Len() int { return len(v.Values) / v.Length }

// At gives one of them.
func (v Vectors) At(i int) []float32 { return v.Values[i*v.Length:][:v.Length] }

// Factorise fits vectors of some length. progress is told how many of the Rounds are done.
func Factorise(ctx context.Context, m sparse.Matrix, length int, random *rand.Rand, progress func(rounds int)) (rows, columns Vectors, err error) {
	byColumn := m.Transpose()
	weights := make([]float32, m.Width)
	for column := range weights {
		start, end := byColumn.Span(column)
		weights[column] = absence * float32(end-start) / float32(m.Rows())
	}
	ofColumn := func(column int) float32 { return weights[column] }
	one := func(int) float32 { return 1 }

	rows, columns = newVectors(m.Rows(), length), newVectors(m.Width, length)
	for i := range rows.Values {
		rows.Values[i] = float32(random.NormFloat64())
	}
	for round := range Rounds {
		progress(round)
		if rows.Len() > 2*length { // too many for an exact fit, and what all share tells none apart
			centre(rows)
		}
		if err := whiten(rows, one); err != nil {
			return rows, columns, err
		}
		solve(ctx, columns, byColumn, rows, ofColumn, one)
		if err := whiten(columns, ofColumn); err != nil {
			return rows, columns, err
		}
		solve(ctx, rows, m, columns, one, ofColumn)
	}
	return rows, columns, ctx.Err()
}
