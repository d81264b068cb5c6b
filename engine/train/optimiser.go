package train

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	"ddro/engine/policy"
	"ddro/engine/run"
	"ddro/engine/t5"
	"ddro/engine/tensor"
)

// Optimiser takes AdamW steps on a policy's weights.
type Optimiser struct {
	Policy        policy.Policy
	Seed          int
	Decay, Clip   float64
	Epsilon       float64 // 0 means PyTorch's
	EmbeddingRate float64 // the input embeddings' learning rate, as a multiple of the batch's; 0 means 1
	MicroBatch    int     // the most queries in memory at once, or 0 for no limit; Step lowers it if memory runs out

	store tensor.Store
	adamw *tensor.AdamW
}

// Close frees the optimiser's state, and leaves the model.
func (o *Optimiser) Close() { o.store.Close() }

func (o *Optimiser) allocate() {
	if o.adamw == nil {
		o.adamw = tensor.NewAdamW(&o.store, t5.Tensors(o.Policy.Model.Learning()))
		o.adamw.Epsilon = cmp.Or(o.Epsilon, o.adamw.Epsilon)
	}
}

// Step trains on one batch, and returns its values to plot. Steps count from 1. However the batch is
// split, there is one read back to the host.
func (o *Optimiser) Step(step int, batch Batch) (map[string]float64, error) {
	learning := o.Policy.Model.Learning()
	rates := make([]float64, len(learning))
	for i, parameter := range learning {
		rates[i] = batch.Rate
		if parameter.IsEmbedding() && o.EmbeddingRate > 0 {
			rates[i] *= o.EmbeddingRate
		}
	}
	var read []float32
	err := tensor.Differentiate(func() error {
		o.allocate()
		loss, logProbs, err := o.gradients(step, batch)
		if err != nil {
			return err
		}
		norm := o.adamw.Step(step, rates, o.Decay, o.Clip)
		read = tensor.Concat(append([]*tensor.Tensor{loss, norm.Reshape(1)}, logProbs...)...).Floats()
		return nil
	})
	if errors.Is(err, tensor.ErrOutOfMemory) {
		return nil, fmt.Errorf("the model does not fit, even one query at a time; choose a smaller one, or a device with more memory free: %w", err)
	} else if err != nil {
		return nil, err
	}
	values := map[string]float64{run.Loss: float64(read[0]), run.GradientNorm: float64(read[1]), run.LearningRate: batch.Rate}
	if batch.Describe != nil {
		maps.Copy(values, batch.Describe(read[2:]))
	}
	return values, nil
}

// gradients leaves the batch's in the weights. If memory runs out it halves the micro-batch, for good, and begins again.
func (o *Optimiser) gradients(step int, batch Batch) (loss *tensor.Tensor, logProbs []*tensor.Tensor, err error) {
	for {
		size := min(cmp.Or(o.MicroBatch, batch.Queries), batch.Queries)
		err = tensor.Try(func() { loss, logProbs = o.accumulate(step, batch, size) })
		if !errors.Is(err, tensor.ErrOutOfMemory) {
			return loss, logProbs, err
		}
		for _, weight := range o.adamw.Weights {
			weight.ClearGradient()
		}
		if size <= 1 {
			return nil, nil, err
		}
		o.MicroBatch = ceilDiv(size, 2)
	}
}

// accumulate takes the batch through the model and back, some queries at a time.
func (o *Optimiser) accumulate(step int, batch Batch, size int) (total *tensor.Tensor, logProbs []*tensor.Tensor) {
	tensor.Seed(Random(o.Seed, "dropout", step).Uint64())
	total = o.Policy.Model.Device.Zeros(tensor.Float32, 1)
	for from := 0; from < batch.Queries; from += size {
		loss, part := batch.Loss(o.Policy, from, min(from+size, batch.Queries))
		loss.Backward()
		total, logProbs = total.Add(loss.Detach()), append(logProbs, part.Detach())
	}
	return total, logProbs
}
