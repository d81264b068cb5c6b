package engine

import (
	"math"
	"strings"
	"testing"

	"ddro/engine/corpus"
	"ddro/engine/tensor/tensortest"
)

func TestInt8SearchesTheSameRunsToNearlyTheSameScores(t *testing.T) {
	w := moons(t)
	_, err := trainedPipeline(t, w)
	orFail(t, err)
	runs, err := w.Pipeline()
	orFail(t, err)
	query := w.corpus.Split(corpus.Test)[0].Text
	want := searched(t, w, "ddro", query).Results[0]

	orFail(t, w.Configure("search.precision=int8"))
	if now, err := w.Pipeline(); err != nil || now[1].ID != runs[1].ID {
		t.Errorf("the setting made new runs: %v", err)
	}
	answer, err := w.Search(t.Context(), "ddro", query, w.SearchOptions("ddro"))
	if !tensortest.Device(t).HasInt8() {
		if err == nil || !strings.Contains(err.Error(), "search.precision") {
			t.Errorf("without the kernels, got %v", err)
		}
		return
	}
	orFail(t, err)
	if got := answer.Results[0]; got.Doc != want.Doc || got.Score == want.Score || math.Abs(got.Score-want.Score) > 0.05 {
		t.Errorf("found %+v, and in full precision %+v", got, want)
	}
}
