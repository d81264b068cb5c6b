package lowrank

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"ddro/engine/sparse"
)

// Each side is solved for this many times when a fit is adjusted.
const adjustingRounds = 2

// Adjust carries vectors that were fitted to one matrix, and may have been trained since, over to another
// of the same shape. Each product moves as its entry has, and the rest are held as still as they can be. So
// only the rows that differ change, and the columns that those have. A row that was empty is fitted afresh.
func Adjust(ctx context.Context, rows, columns Vectors, before, now sparse.Matrix, random *rand.Rand) error {
	var changed []int
	for row := range now.Rows() {
		oldColumns, oldValues := before.Row(row)
		newColumns, newValues := now.Row(row)
		if !slices.Equal(oldColumns, newColumns) || !slices.Equal(oldValues, newValues) {
			changed = append(changed, row)
		}
		if len(oldColumns) == 0 {
			clear(rows.At(row))
		}
	}
	if len(changed) == 0 {
		return nil
	}
	targets, touched := targetsOf(rows, columns, before, now, changed)
	byColumn := now.Transpose()
	ofColumn := func(column int) float32 {
		start, end := byColumn.Span(column)
		return absence * float32(end-start) / float32(now.Rows())
	}
	one := func(int) float32 { return 1 }

	firstRows, firstColumns := rows.clone(), columns.clone()
	spread := math.Sqrt(float64(dot(rows.Values, rows.Values))/float64(len(rows.Values))) + 1e-6
	for _, row := range changed {
		if start, end := before.Span(row); start == end {
			for i := range rows.At(row) {
				rows.At(row)[i] = float32(spread * random.NormFloat64())
			}
		}
	}
	targetsByColumn := targets.Transpose()
	for range adjustingRounds {
		if err := correct(ctx, columns, firstColumns, touched, targetsByColumn, rows, ofColumn, one); err != nil {
			return err
		}
		if err := correct(ctx, rows, firstRows, changed, targets, columns, one, ofColumn); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (v Vectors) clone() Vectors { return Vectors{v.Length, slices.Clone(v.Values)} }

// targetsOf gives the product that is wanted for each of now's entries, and lists the changed rows' columns.
// It is NaN, which asks for no correction, in the rows that have not changed.
func targetsOf(rows, columns Vectors, before, now sparse.Matrix, changed []int) (targets sparse.Matrix, touched []int) {
	targets = now
	targets.Values = slices.Repeat([]float32{float32(math.NaN())}, len(now.Values))
	for _, row := range changed {
		start, end := now.Span(row)
		for at := start; at < end; at++ {
			column := now.Columns[at]
			targets.Values[at], touched = now.Values[at], append(touched, int(column))
			if was, present := before.Find(row, column); present {
				targets.Values[at] += dot(rows.At(row), columns.At(int(column))) - before.Values[was]
			}
		}
	}
	slices.Sort(touched)
	return targets, slices.Compact(touched)
}

// correct sets some of the vectors to their first values, plus the least that brings their products with
// the given ones to the targets. Absent entries are weighed as in solve.
func correct(ctx context.Context, vectors, first Vectors, which []int, targets sparse.Matrix, given Vectors, own, other func(int) float32) error {
	residuals := sparse.Matrix{}
	var used []int
	places := map[int32]int32{}
	for _, i := range which {
		others, wanted := targets.Row(i)
		for k, j := range others {
			if _, seen := places[j]; !seen {
				places[j], used = int32(len(used)), append(used, int(j))
			}
			residual := float32(0)
			if !math.IsNaN(float64(wanted[k])) {
				residual = wanted[k] - dot(first.At(i), given.At(int(j)))
			}
			residuals.Columns, residuals.Values = append(residuals.Columns, places[j]), append(residuals.Values, residual)
		}
		residuals.Ends = append(residuals.Ends, len(residuals.Columns))
	}
	transform, err := whitening(given, other)
	if err != nil {
		return err
	}
	white := Vectors{Length: given.Length}
	for _, j := range used {
		white.Values = append(white.Values, given.At(j)...)
	}
	if err := multiply(white, transform, false); err != nil {
		return err
	}
	corrections := newVectors(len(which), given.Length)
	solve(ctx, corrections, residuals, white, func(i int) float32 { return own(which[i]) }, func(j int) float32 { return other(used[j]) })
	if err := multiply(corrections, transform, true); err != nil {
		return err
	}
	for k, i := range which {
		copy(vectors.At(i), first.At(i))
		addScaled(vectors.At(i), 1, corrections.At(k))
	}
	return nil
}
