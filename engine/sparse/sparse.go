// Package sparse is a matrix that stores only the entries that are not zero, row by row.
package sparse

import "slices"

// Matrix has Width columns. Its zero value, given a Width, has no rows.
type Matrix struct {
	Width   int
	Ends    []int   // where each row's entries end
	Columns []int32 // ascending within a row
	Values  []float32
}

// Rows is their number.
func (m Matrix) Rows() int { return len(m.Ends) }

// Span gives the place of a row's entries in Columns and Values.
func (m Matrix) Span(row int) (start, end int) {
	if row > 0 {
		start = m.Ends[row-1]
	}
	return start, m.Ends[row]
}

// Row gives one row's entries.
func (m Matrix) Row(row int) (columns []int32, values []float32) {
	start, end := m.Span(row)
	return m.Columns[start:end], m.Values[start:end]
}

// Find gives the place of one entry in Values.
func (m Matrix) Find(row int, column int32) (at int, found bool) {
	start, end := m.Span(row)
	at, found = slices.BinarySearch(m.Columns[start:end], column)
	return start + at, found
}

// Transpose swaps rows and columns.
func (m Matrix) Transpose() Matrix {
	t := Matrix{Width: m.Rows(), Ends: make([]int, m.Width), Columns: make([]int32, len(m.Columns)), Values: make([]float32, len(m.Values))}
	for _, column := range m.Columns {
		t.Ends[column]++
	}
	// Each row's end begins at its start, and moves on as the row is filled.
	start := 0
	for row, count := range t.Ends {
		t.Ends[row] = start
		start += count
	}
	for row := range m.Rows() {
		columns, values := m.Row(row)
		for i, column := range columns {
			at := t.Ends[column]
			t.Columns[at], t.Values[at] = int32(row), values[i]
			t.Ends[column]++
		}
	}
	return t
}

// A Builder makes a Matrix a row at a time, from entries in any order.
type Builder struct {
	Matrix
	sums    []float64
	present []bool
	columns []int32
}

// NewBuilder begins a matrix with this many columns.
func NewBuilder(width int) *Builder {
	return &Builder{Matrix: Matrix{Width: width}, sums: make([]float64, width), present: make([]bool, width)}
}

// Add adds to an entry of the current row. Even a value of zero gives the entry a place.
func (b *Builder) Add(column int32, value float64) {
	if !b.present[column] {
		b.present[column], b.columns = true, append(b.columns, column)
	}
	b.sums[column] += value
}

// EndRow stores the current row, each sum as finish turns it, or as it is if finish is nil.
func (b *Builder) EndRow(finish func(sum float64) float64) {
	slices.Sort(b.columns)
	for _, column := range b.columns {
		value := b.sums[column]
		if finish != nil {
			value = finish(value)
		}
		b.Columns, b.Values = append(b.Columns, column), append(b.Values, float32(value))
		b.sums[column], b.present[column] = 0, false
	}
	b.Ends, b.columns = append(b.Ends, len(b.Columns)), b.columns[:0]
}

// Reset drops the stored rows, and keeps their memory.
func (b *Builder) Reset() { b.Ends, b.Columns, b.Values = b.Ends[:0], b.Columns[:0], b.Values[:0] }
