package lowrank

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"ddro/engine/sparse"
)

// documents gives rows of twelve words each, of which a few are common and most are rare.
func documents(rows, words int, random *rand.Rand) sparse.Matrix {
	b, zipf := sparse.NewBuilder(words), rand.NewZipf(random, 1.05, 20, uint64(words-1))
	for range rows {
		for range 12 {
			b.Add(int32(zipf.Uint64()), 1)
		}
		b.EndRow(math.Sqrt)
	}
	return b.Matrix
}

func TestLongVectorsGiveTheMatrixBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	m := documents(20, 200, random)
	rows, columns, err := Factorise(t.Context(), m, 40, random, func(int) {})
	if err != nil {
		t.Fatal(err)
	}
	for row := range m.Rows() {
		for column := range m.Width {
			want := float32(0)
			if at, found := m.Find(row, int32(column)); found {
				want = m.Values[at]
			}
			if got := dot(rows.At(row), columns.At(column)); math.Abs(float64(got-want)) > 0.05 {
				t.Fatalf("entry %d, %d is %v, want %v", row, column, got, want)
			}
		}
	}
}

func TestShortVectorsStillFindARowByHalfItsWords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	m := documents(600, 3000, random)
	rows, columns, err := Factorise(t.Context(), m, 48, random, func(int) {})
	if err != nil {
		t.Fatal(err)
	}
	found := 0
	for row := range m.Rows() {
		query, scores := make([]float32, 48), make([]float32, m.Rows())
		words, _ := m.Row(row)
		for i := 0; i < len(words); i += 2 {
			addScaled(query, 1, columns.At(int(words[i])))
		}
		for other := range scores {
			scores[other] = dot(query, rows.At(other))
		}
		if scores[row] == slices.Max(scores) {
			found++
		}
	}
	if found < 580 {
		t.Errorf("%d of 600 rows came first", found)
	}
}

func TestSmoothingAddsTheNeighbours(t *testing.T) {
	b := sparse.NewBuilder(3)
	for _, column := range []int32{0, 0, 2} {
		b.Add(column, 1)
		b.EndRow(nil)
	}
	rows := Vectors{Length: 1, Values: []float32{1, 10, 100}}
	Smooth(rows, b.Matrix, 0.5)
	if want := []float32{6, 10.5, 100}; !slices.Equal(rows.Values, want) {
		t.Errorf("got %v, want %v", rows.Values, want)
	}
}

func TestRegressFindsTheMap(t *testing.T) {
	random, want := rand.New(rand.NewPCG(1, 2)), Vectors{3, []float32{1, 2, 0, -3, 0, 0.5}}
	x, y := newVectors(50, 3), newVectors(50, 2)
	for i := range x.Len() {
		shared := random.NormFloat64()
		for j := range x.Length {
			x.At(i)[j] = float32(shared + random.NormFloat64())
		}
		y.At(i)[0], y.At(i)[1] = dot(x.At(i), want.At(0)), dot(x.At(i), want.At(1))
	}
	got, err := Regress(x, y)
	if err != nil || !slices.EqualFunc(got.Values, want.Values, func(a, b float32) bool { return math.Abs(float64(a-b)) < 0.01 }) {
		t.Errorf("got %v, %v", got, err)
	}
}
