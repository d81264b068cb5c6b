package train_test

import (
	"fmt"
	"testing"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/policy"
	"ddro/engine/run"
	"ddro/engine/t5/t5test"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
	"ddro/engine/train"
)

// A fixture is a small model, forty docids, and four graded lists of unequal length.
type fixture struct {
	Variant string
	Docids  [][]int32
	Lists   []train.List

	table *docid.Table
	trie  *docid.Trie
}

func readFixture(t testing.TB) fixture {
	f := tensortest.JSON[fixture](t, "testdata/lists.json")
	return f.with(t, f.Docids)
}

func (f fixture) with(t testing.TB, docids [][]int32) fixture {
	docs := make([]string, len(docids))
	for i := range docs {
		docs[i] = fmt.Sprint("d", i)
	}
	var err error
	f.table, err = docid.NewTable(docs, docids)
	tensortest.Must(t, err)
	f.trie, err = docid.NewTrie(f.table)
	tensortest.Must(t, err)
	return f
}

func (f fixture) policy(t testing.TB, mode string) policy.Policy {
	return policy.Policy{Model: t5test.Load(t, t5test.Dir(f.Variant), tensor.Float32, true), Trie: f.trie, Renormalised: mode == "trie"}
}

// preference takes all the lists at every step.
func (f fixture) preference(objective string, anchor float64, steps int) *train.Preference {
	return train.NewPreference(f.Lists, f.table, config.DDRO{Beta: 0.4, Objective: objective, Anchor: anchor, Batch: 100, Epochs: steps, LearningRate: 0.01}, 0)
}

// eachLoss gives one batch of each kind, under its name in the fixture.
func eachLoss(t *testing.T, test func(t *testing.T, name string, newPolicy func() policy.Policy, batch train.Batch)) {
	f := readFixture(t)
	var examples []train.Example
	for _, list := range f.Lists {
		examples = append(examples, train.Example{Input: list.Input, Doc: list.Docs[0]})
	}
	batches := map[string]train.Batch{"sft/anchor=0": train.Likelihood(examples, f.table)}
	for _, objective := range []string{"pairwise", "softmax", "lambda"} {
		for _, anchor := range []float64{0, 0.5} {
			batches[fmt.Sprintf("%s/anchor=%g", objective, anchor)] = f.preference(objective, anchor, 1).Batch(0)
		}
	}
	for _, mode := range []string{"vocabulary", "trie"} {
		for name, batch := range batches {
			t.Run(mode+"/"+name, func(t *testing.T) {
				tensortest.NoLeaks(t)
				test(t, mode+"/"+name, func() policy.Policy { return f.policy(t, mode) }, batch)
			})
		}
	}
}

func expected(t *testing.T, name string) []float32 {
	t.Helper()
	return t5test.Expected(t, "testdata/expected.safetensors", name)
}

func TestLossAndGradientsMatchPyTorch(t *testing.T) {
	eachLoss(t, func(t *testing.T, name string, newPolicy func() policy.Policy, batch train.Batch) {
		for _, size := range []int{batch.Queries, 3, 1} {
			p, total := newPolicy(), float32(0)
			tensortest.Must(t, tensor.Differentiate(func() error {
				for from := 0; from < batch.Queries; from += size {
					loss, _ := batch.Loss(p, from, min(from+size, batch.Queries))
					loss.Backward()
					total += loss.Floats()[0]
				}
				return nil
			}))
			tensortest.Near(t, fmt.Sprint("loss in parts of ", size), []float32{total}, expected(t, name+"/loss"), 1e-4)
			t5test.Gradients(t, p.Model).Near(t, expected(t, name+"/gradients"), 1e-4)
		}
	})
}

// Five steps with clipping, weight decay, a cosine schedule and faster embeddings.
func TestDDROStepsMatchPyTorch(t *testing.T) {
	f := readFixture(t)
	for _, microBatch := range []int{0, 3, 1} {
		t.Run(fmt.Sprint("micro-batch ", microBatch), func(t *testing.T) {
			tensortest.NoLeaks(t)
			o := train.Optimiser{Policy: f.policy(t, "vocabulary"), Decay: 0.1, Clip: 0.5, EmbeddingRate: 3, MicroBatch: microBatch}
			defer o.Close()
			task := f.preference("pairwise", 0, 5)
			var losses, norms []float32
			for step := range train.Steps(task) {
				reads := tensor.Count().Reads
				values, err := o.Step(step+1, task.Batch(step))
				tensortest.Must(t, err)
				reads = tensor.Count().Reads - reads
				if reads != 1 {
					t.Errorf("step %d read back to the host %d times, want once", step+1, reads)
				}
				losses, norms = append(losses, float32(values[run.Loss])), append(norms, float32(values[run.GradientNorm]))
			}
			tensortest.Near(t, "losses", losses, expected(t, "steps/losses"), 1e-4)
			tensortest.Near(t, "gradient norms", norms, expected(t, "steps/norms"), 1e-4)
			t5test.Weights(t, o.Policy.Model).Near(t, expected(t, "steps/weights"), 1e-4)
		})
	}
}

func TestHeldOutLossMatchesPyTorch(t *testing.T) {
	f := readFixture(t)
	scores, err := train.Score(t.Context(), f.policy(t, "trie"), f.Lists, nil)
	tensortest.Must(t, err)
	loss, err := f.preference("lambda", 0.5, 1).Loss(f.Lists, scores)
	tensortest.Must(t, err)
	tensortest.Near(t, "loss", []float32{float32(loss)}, expected(t, "trie/lambda/anchor=0.5/loss"), 1e-4)
}
