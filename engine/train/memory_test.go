package train_test

import (
	"runtime/debug"
	"testing"

	"ddro/engine/config"
	"ddro/engine/policy"
	"ddro/engine/search"
	"ddro/engine/t5"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
	"ddro/engine/train"
)

// tiny is a model as large as the tiny preset's, over 500 docids of 2 to 9 tokens.
func tiny(b *testing.B, trainable bool) (policy.Policy, fixture, func() []int32) {
	const vocabulary = 8000
	random := train.Random(0, "memory")
	tokens := func(n, kinds int) (tokens []int32) {
		for range n {
			tokens = append(tokens, 2+random.Int32N(int32(kinds)))
		}
		return train.TruncateWithEOS(tokens, n+1)
	}
	docids := make([][]int32, 500)
	for i := range docids {
		docids[i] = tokens(1+random.IntN(8), 100)
	}
	f, shape := fixture{}.with(b, docids), t5.Small()
	shape.Vocabulary, shape.Width, shape.Heads, shape.HeadSize, shape.FeedForward = vocabulary, 128, 4, 32, 256
	shape.Layers, shape.DecoderLayers = 1, 1
	model, err := t5.New(shape, t5.Options{Device: tensortest.Device(b), Precision: tensor.Float32, Trainable: trainable}, 0)
	tensortest.Must(b, err)
	b.Cleanup(model.Close)
	tensor.SetThreads(0)
	return policy.Policy{Model: model, Trie: f.trie, Renormalised: true}, f, func() []int32 { return tokens(3+random.IntN(30), vocabulary-2) }
}

// watchMemory reports resident memory after a tenth of the work, half of it, and all of it.
func watchMemory(b *testing.B, n int, work func(i int)) {
	marks := map[int]string{n / 10: "MB-early", n / 2: "MB-middle", n: "MB-late"}
	for b.Loop() {
		for i := range n {
			work(i)
			if unit, ok := marks[i+1]; ok {
				debug.FreeOSMemory() // so that the phase of Go's collector does not count
				b.ReportMetric(train.ResidentMB(), unit)
			}
		}
	}
}

// SFT and DDRO steps take turns, and no two batches have the same shape.
func BenchmarkMemoryOver2000Steps(b *testing.B) {
	p, f, query := tiny(b, true)
	o, random := train.Optimiser{Policy: p, Clip: 1}, train.Random(0, "documents")
	defer o.Close()
	watchMemory(b, 2000, func(step int) {
		var examples []train.Example
		var lists []train.List
		for range 32 {
			input, doc := query(), random.Int32N(499)
			examples = append(examples, train.Example{Input: input, Doc: doc})
			lists = append(lists, train.List{Input: input, Docs: []int32{doc, doc + 1}, Grades: []int{1, 0}, Reference: []float32{-6, -6}})
		}
		batch := train.Likelihood(examples, f.table)
		if step%2 == 1 {
			batch = train.NewPreference(lists, f.table, config.DDRO{Beta: 0.4, Objective: "pairwise", Batch: 32, Epochs: 1}, 0).Batch(0)
		}
		batch.Rate = 1e-4
		_, err := o.Step(step+1, batch)
		tensortest.Must(b, err)
	})
}

func BenchmarkMemoryOver10000Searches(b *testing.B) {
	p, f, query := tiny(b, false)
	index := &search.Index{Table: f.table, Trie: f.trie, Title: f.table.Doc, Piece: func(int32) string { return " word" }}
	watchMemory(b, 10000, func(int) {
		_, err := p.Search(b.Context(), index, [][]int32{query()}, search.Options{Beams: 10, K: 10, Trace: true}, nil)
		tensortest.Must(b, err)
	})
}
