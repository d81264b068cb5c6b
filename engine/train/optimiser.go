package train

import (
	"cmp"
	"errors"
	"fmt"

	"ddro/engine/policy"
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
	var read []float32
	err := tensor.Differentiate(func() error {
		o.allocate()
		loss, logProbs, err := o.gradients(step, batch, Span{0, batch.Queries})
		if err != nil {
			return err
		}
		norm := o.adamw.Step(step, o.rates(batch.Rate), o.Decay, o.Clip)
		read = tensor.Concat(append([]*tensor.Tensor{loss, norm.Reshape(1)}, logProbs...)...).Floats()
		return nil
	})
	if err != nil {
		return nil, explainMemory(err)
	}
	return batch.Values(Share{read[0], read[2:]}, read[1]), nil
}

// rates gives each learning weight's.
func (o *Optimiser) rates(rate float64) []float64 {
	learning := o.Policy.Model.Learning()
	rates := make([]float64, len(learning))
	for i, parameter := range learning {
		rates[i] = rate
		if parameter.IsEmbedding() && o.EmbeddingRate > 0 {
			rates[i] *= o.EmbeddingRate
		}
	}
	return rates
}

func explainMemory(err error) error {
	if errors.Is(err, tensor.ErrOutOfMemory) {
		return fmt.Errorf("the model does not fit, even one query at a time; choose a smaller one, or a device with more memory free: %w", err)
	}
	return err
}

// gradients leaves a span's in the weights. If memory runs out it halves the micro-batch, for good, and begins again.
func (o *Optimiser) gradients(step int, batch Batch, span Span) (loss *tensor.Tensor, logProbs []*tensor.Tensor, err error) {
	for {
		size := min(cmp.Or(o.MicroBatch, batch.Queries), span.To-span.From)
		err = tensor.Try(func() { loss, logProbs = o.accumulate(step, batch, span, size) })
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

// accumulate takes a span through the model and back, some queries at a time.
func (o *Optimiser) accumulate(step int, batch Batch, span Span, size int) (total *tensor.Tensor, logProbs []*tensor.Tensor) {
	total = o.Policy.Model.Device.Zeros(tensor.Float32, 1)
	for from := span.From; from < span.To; from += size {
		tensor.Seed(o.dropoutSeed(step, from))
		loss, part := batch.Loss(o.Policy, from, min(from+size, span.To))
		loss.Backward()
		total, logProbs = total.Add(loss.Detach()), append(logProbs, part.Detach())
	}
	return total, logProbs
}

// dropoutSeed is that of the micro-batch that starts at some query, whichever process takes it.
func (o *Optimiser) dropoutSeed(step, from int) uint64 {
	if from == 0 {
		return Random(o.Seed, "dropout", step).Uint64()
	}
	return Random(o.Seed, "dropout", step, from).Uint64()
}
