package train_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"ddro/engine/policy"
	"ddro/engine/run"
	"ddro/engine/t5"
	"ddro/engine/t5/t5test"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
	"ddro/engine/train"
)

// scarce is a batch for which memory runs out once some parts of it have left their gradients: the
// last query leaves no room for any other.
func scarce(batch train.Batch) train.Batch {
	loss := batch.Loss
	batch.Loss = func(p policy.Policy, from, to int) (*tensor.Tensor, *tensor.Tensor) {
		if to == batch.Queries && to-from > 1 {
			p.Model.Device.Zeros(tensor.Float32, 1<<56)
		}
		return loss(p, from, to)
	}
	return batch
}

func TestAStepThatRunsOutOfMemoryStillMatchesPyTorch(t *testing.T) {
	tensortest.NoLeaks(t)
	f := readFixture(t)
	o := train.Optimiser{Policy: f.policy(t, "vocabulary"), Decay: 0.1, Clip: 0.5, EmbeddingRate: 3}
	defer o.Close()
	task := f.preference("pairwise", 0, 5)
	var norms []float32
	for step := range train.Steps(task) {
		values, err := o.Step(step+1, scarce(task.Batch(step)))
		tensortest.Must(t, err)
		norms = append(norms, float32(values[run.GradientNorm]))
	}
	if o.MicroBatch != 1 {
		t.Errorf("the micro-batch is %d, want 4 halved twice", o.MicroBatch)
	}
	tensortest.Near(t, "gradient norms", norms, expected(t, "steps/norms"), 1e-4)
	t5test.Weights(t, o.Policy.Model).Near(t, expected(t, "steps/weights"), 1e-4)
}

func TestARunOnASmallGPUGoesOnAndChartsItsMemory(t *testing.T) {
	tensortest.Mock(t)
	finish := func(spare int64) (b *bench, needed int64) {
		b = newBench(t)
		trainer := b.trainer(b.sft())
		_, err := trainer.Optimiser.Step(1, train.Batch{}) // so that AdamW's state is there already
		tensortest.Must(t, err)
		tensor.LimitMock(spare)
		defer tensor.LimitMock(0)
		tensor.Mock.PeakBytes()
		held := tensor.Mock.PeakBytes()
		tensortest.Must(t, trainer.Run(t.Context()))
		return b, int64(slices.Max(b.series(run.Stepped, run.GPUMemory))*(1<<20)) - held
	}
	roomy, needed := finish(0)
	roomy.notes()
	small, used := finish(needed * 3 / 4)
	small.notes("train.micro_batch = 5")
	if used <= 0 || used > needed*3/4 {
		t.Errorf("the chart shows steps of %d bytes, where there were %d to spare", used, needed*3/4)
	}
	want := roomy.series(run.Stepped, run.Loss)
	for step, got := range small.series(run.Stepped, run.Loss) {
		tensortest.Near(t, fmt.Sprint("loss at step ", step+1), []float32{float32(got)}, []float32{float32(want[step])}, 1e-3)
	}
}

func TestAModelThatCannotFitSaysSo(t *testing.T) {
	tensortest.Mock(t)
	tensortest.NoLeaks(t)
	f := readFixture(t)
	o := train.Optimiser{Policy: f.policy(t, "trie")}
	defer o.Close()
	batch := f.preference("pairwise", 0, 1).Batch(0)
	_, err := o.Step(1, batch)
	tensortest.Must(t, err)
	tensor.LimitMock(100)
	if _, err := o.Step(2, batch); !errors.Is(err, tensor.ErrOutOfMemory) || !strings.Contains(err.Error(), "even one query") {
		t.Errorf("got %v", err)
	}
}

func TestScoringGoesOnWhenMemoryRunsOut(t *testing.T) {
	tensortest.Mock(t)
	tensortest.NoLeaks(t)
	f := readFixture(t)
	p, lists := f.policy(t, "vocabulary"), slices.Repeat(f.Lists, 8)
	score := func() []float32 {
		scores, err := train.Score(t.Context(), p, lists, nil)
		tensortest.Must(t, err)
		return slices.Concat(scores...)
	}
	var want []float32
	tensor.LimitMock(tensortest.Needs(func() { want = score() }) / 5)
	tensortest.Near(t, "scores", score(), want, 1e-4)
}

// The mistake is a constant that is made on the CPU, whatever the model's device.
func TestTheMockGPUCatchesAMistakeThatTheCPUHides(t *testing.T) {
	step := func(device tensor.Device) error {
		f := readFixture(t)
		model, err := t5.Load(t5test.Dir(f.Variant), t5.Options{Device: device, Precision: tensor.Float32, Trainable: true})
		tensortest.Must(t, err)
		defer model.Close()
		o := train.Optimiser{Policy: policy.Policy{Model: model, Trie: f.trie}}
		defer o.Close()
		batch := f.preference("pairwise", 0, 1).Batch(0)
		sound := batch.Loss
		batch.Loss = func(p policy.Policy, from, to int) (*tensor.Tensor, *tensor.Tensor) {
			loss, logProbs := sound(p, from, to)
			return loss.Mul(tensor.CPU.Floats([]float32{0.5})).Total(), logProbs
		}
		_, err = o.Step(1, batch)
		return err
	}
	tensortest.Must(t, step(tensor.CPU))
	if err := step(tensor.Mock); !errors.Is(err, tensor.ErrWrongDevice) {
		t.Errorf("got %v", err)
	}
}

func TestTheTransfersOfAStep(t *testing.T) {
	tensortest.Mock(t)
	f := readFixture(t)
	const (
		// The encoder's tokens and pattern; the decoder's tokens and two patterns; the states to read,
		// the log-probabilities to pick, and their documents.
		model = 8
		// The root's rows and tokens; the other nodes' rows, tokens and mask.
		trie = 5
		// The lists' layout, the reference's scores, and which documents are negatives.
		lists = 3
	)
	sft, ddro := f.sft().Batch(0), f.preference("pairwise", 0, 1).Batch(0)
	for _, c := range []struct {
		mode           string
		batch          train.Batch
		parts, uploads int
	}{
		{"vocabulary", sft, 1, model},
		{"vocabulary", ddro, 1, model + lists},
		{"vocabulary", ddro, 2, 2 * (model + lists)},
		{"trie", ddro, 1, model + trie + lists},
	} {
		o := train.Optimiser{Policy: f.policy(t, c.mode), MicroBatch: c.batch.Queries / c.parts, Clip: 1}
		got := tensortest.Transfers(func() {
			_, err := o.Step(1, c.batch)
			tensortest.Must(t, err)
		})
		o.Close()
		if got.Reads != 1 || got.ReadBytes > 100 || got.Uploads != c.uploads {
			t.Errorf("%s under %s, in %d parts: %+v; want 1 read and %d uploads", c.batch.Stage, c.mode, c.parts, got, c.uploads)
		}
	}
}
