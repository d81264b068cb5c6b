package docid

import (
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func keepGoing(int) error { return nil }

func TestRQNamesTheCoarseClusterAndThenTheOffset(t *testing.T) {
	vectors := []float32{100, 1, 100, -1, -100, 1, -100, -1}
	codebook, err := TrainRQ(vectors, 2, 2, 2, 1, keepGoing)
	if err != nil {
		t.Fatal(err)
	}
	docids := codebook.Docids(vectors, 10)
	for i, a := range docids {
		for j, b := range docids {
			if (a[0] == b[0]) != (i/2 == j/2) || (a[1] == b[1]) != (i%2 == j%2) || a[0]/2 != 5 || a[1]/2 != 6 {
				t.Fatalf("the docids are %v", docids)
			}
		}
	}
}

func TestEachLevelOfRQBringsTheVectorsCloser(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, levels, codes := rapid.IntRange(1, 5).Draw(t, "width"), rapid.IntRange(1, 4).Draw(t, "levels"), rapid.IntRange(2, 6).Draw(t, "codes")
		size := width * rapid.IntRange(1, 40).Draw(t, "count")
		vectors := rapid.SliceOfN(rapid.Float32Range(-9, 9), size, size).Draw(t, "vectors")
		left := slices.Clone(vectors)
		codebook, err := TrainRQ(vectors, width, levels, codes, 3, keepGoing)
		if err != nil {
			t.Fatal(err)
		}
		docids, before := codebook.Docids(vectors, 0), math.Inf(1)
		for level, centroids := range codebook.levels {
			squares := 0.0
			for i := range left {
				left[i] -= centroids[(int(docids[i/width][level])-level*codes)*width+i%width]
				squares += float64(left[i] * left[i])
			}
			if squares > before+1e-3 {
				t.Fatalf("level %d takes the squared error from %v to %v", level, before, squares)
			}
			before = squares
		}
	})
}

func TestRQRefusesAndStops(t *testing.T) {
	for _, vectors := range [][]float32{nil, {1, 2, 3}, {1, float32(math.NaN())}} {
		if _, err := TrainRQ(vectors, 2, 2, 2, 1, keepGoing); err == nil {
			t.Errorf("%v were accepted", vectors)
		}
	}
	stop := errors.New("stop")
	if _, err := TrainRQ([]float32{1, 2}, 2, 2, 2, 1, func(int) error { return stop }); !errors.Is(err, stop) {
		t.Errorf("got %v", err)
	}
}
