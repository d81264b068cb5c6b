package sparse

import (
	"testing"

	"pgregory.net/rapid"
)

func TestAMatrixAndItsTransposeHoldTheSums(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const width = 6
		b, sums := NewBuilder(width), map[[2]int]float32{}
		for row, columns := range rapid.SliceOfN(rapid.SliceOf(rapid.IntRange(0, width-1)), 0, 5).Draw(t, "rows") {
			for i, column := range columns {
				b.Add(int32(column), float64(i))
				sums[[2]int{row, column}] += float32(i)
			}
			b.EndRow(nil)
		}
		transposed := b.Transpose()
		for row := range b.Rows() {
			for column := range width {
				want, present := sums[[2]int{row, column}]
				at, found := b.Find(row, int32(column))
				across, foundAcross := transposed.Find(column, int32(row))
				if found != present || foundAcross != present || present && (b.Values[at] != want || transposed.Values[across] != want) {
					t.Fatalf("entry %d, %d should be %v: %+v, %+v", row, column, want, b.Matrix, transposed)
				}
			}
		}
	})
}
