package trainset

import (
	"math"
	"slices"
	"testing"
)

// A teacher that leads by 2 and is right three times in four has log-odds of ln 3 for that lead.
func TestTheTeachersScaleIsItsLogOdds(t *testing.T) {
	right, wrong := []float64{102, 100}, []float64{100, 102}
	if got := likeliestScale([][]float64{right, right, right, wrong}); math.Abs(got-math.Log(3)/2) > 0.01 {
		t.Errorf("got %v, want %v", got, math.Log(3)/2)
	}
	if got := likeliestScale(slices.Repeat([][]float64{right}, 9)); math.Abs(got-math.Log(199)/2) > 0.01 {
		t.Errorf("a teacher that is never wrong has the scale %v", got)
	}
}
