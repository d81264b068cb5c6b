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
	MicroBatch    int     // the most queries in memory at once; 0 for no limit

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
	size := batch.Queries
	if o.MicroBatch > 0 {
		size = o.MicroBatch
	}
	var read []float32
	err := tensor.Differentiate(func() error {
		o.allocate()
		tensor.Seed(Random(o.Seed, "dropout", step).Uint64())
		total := o.Policy.Model.Device.Zeros(tensor.Float32, 1)
		var logProbs []*tensor.Tensor
		for from := 0; from < batch.Queries; from += size {
			loss, part := batch.Loss(o.Policy, from, min(from+size, batch.Queries))
			loss.Backward()
			total, logProbs = total.Add(loss.Detach()), append(logProbs, part.Detach())
		}
		norm := o.adamw.Step(step, rates, o.Decay, o.Clip)
		read = tensor.Concat(append([]*tensor.Tensor{total, norm.Reshape(1)}, logProbs...)...).Floats()
		return nil
	})
	if errors.Is(err, tensor.ErrOutOfMemory) {
		return nil, fmt.Errorf("set train.micro_batch below %d; the batch stays as large: %w", min(size, batch.Queries), err)
	} else if err != nil {
		return nil, err
	}
	values := map[string]float64{run.Loss: float64(read[0]), run.GradientNorm: float64(read[1]), run.LearningRate: batch.Rate}
	if batch.Describe != nil {
		maps.Copy(values, batch.Describe(read[2:]))
	}
	return values, nil
}
