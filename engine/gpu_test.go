package engine

import (
	"reflect"
	"testing"

	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
)

func TestDocT5QueryOnAGPUReadsOnlyTheTopAndSurvivesLessMemory(t *testing.T) {
	const topK, perDocument, mostTokens = 3, 4, 64
	tensortest.Mock(t)
	on := func(device string) *Workspace {
		return moons(t, "device="+device, "pseudo.generator="+pretrained, "pseudo.top_k=3", "pseudo.per_document=4")
	}
	generate := func(w *Workspace) [][]string {
		byDoc, err := w.supervised.Pseudo.Generate(t.Context(), w.Config(), nil)
		orFail(t, err)
		return byDoc
	}
	want, roomy, small := generate(on("cpu")), on("cuda"), on("cuda")
	var got [][]string
	var transfers tensor.Counts
	needed := tensortest.Needs(func() { transfers = tensortest.Transfers(func() { got = generate(roomy) }) })
	// Loading the model reads a number for each matrix.
	if most := len(want)*perDocument*mostTokens*topK*8 + 1000; transfers.ReadBytes > most || !reflect.DeepEqual(got, want) {
		t.Errorf("read %d bytes, want at most %d; wrote %q, want %q", transfers.ReadBytes, most, got, want)
	}
	tensor.LimitMock(needed * 3 / 4)
	if got := generate(small); !reflect.DeepEqual(got, want) {
		t.Errorf("in less memory it wrote %q, want %q", got, want)
	}
}

func TestDocT5QueryTakesMoreDocumentsAtOnceOnAGPU(t *testing.T) {
	tensortest.Mock(t)
	on := func(device string) (queries [][]string, passes int) {
		w := orchard(t, "device="+device, "pseudo.generator="+pretrained)
		passes = tensortest.Transfers(func() {
			var err error
			queries, err = w.supervised.Pseudo.Generate(t.Context(), w.Config(), nil)
			orFail(t, err)
		}).Reads
		return queries, passes
	}
	want, inThreeBatches := on("cpu")
	if got, inOne := on("cuda"); inOne > inThreeBatches*2/3 || !reflect.DeepEqual(got, want) {
		t.Errorf("%d reads, and %d on the CPU; wrote %q, want %q", inOne, inThreeBatches, got, want)
	}
}
