package policy

import (
	"context"
	"math/rand/v2"
	"slices"

	"ddro/engine/config"
	"ddro/engine/search"
	"ddro/engine/tensor"
)

const (
	// A batch of queries holds about this many beams.
	cpuBeams, gpuBeams = 640, 4096
	// So many queries share a stream of random numbers. It is the same on every device, so that the draws are.
	sampledTogether = 256
)

// QueriesAtOnce is the size of a batch of searches.
func QueriesAtOnce(device tensor.Device, options search.Options) int {
	if options.Beams == config.Exact {
		return 1
	}
	return max(1, device.Batch(cpuBeams, gpuBeams)/int(options.Beams))
}

// Batched has a scorer read size inputs at a time, or fewer if memory runs out, and joins what use makes of each.
func Batched[T any](p Policy, inputs [][]int32, size int, use func(scorer *Scorer, from, to int) ([]T, error)) (all []T, err error) {
	err = tensor.InBatches(len(inputs), size, func(from, to int) error {
		scorer := p.Scorer(inputs[from:to])
		defer scorer.Close()
		results, err := use(scorer, from, to)
		if err == nil {
			all = append(all, results...)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// Search answers any number of queries, in batches. progress, which may be nil, is told how many are done.
func (p Policy) Search(ctx context.Context, index *search.Index, inputs [][]int32, options search.Options, progress func(done int)) ([]search.Answer, error) {
	return Batched(p, inputs, QueriesAtOnce(p.Model.Device, options), func(scorer *Scorer, from, to int) ([]search.Answer, error) {
		answers, err := search.Search(ctx, index, scorer, to-from, options)
		if err == nil && progress != nil {
			progress(to)
		}
		return answers, err
	})
}

// Sample draws n documents for each input, without replacement and in proportion to their probabilities.
func (p Policy) Sample(ctx context.Context, index *search.Index, inputs [][]int32, n int, random *rand.Rand) (docs [][]int, err error) {
	for batch := range slices.Chunk(inputs, sampledTogether) {
		scorer := &splitScorer{policy: p, inputs: batch, whole: p.Scorer(batch)}
		drawn, err := search.Sample(ctx, index, scorer, len(batch), n, random)
		scorer.close()
		if err != nil {
			return nil, err
		}
		docs = append(docs, drawn...)
	}
	return docs, nil
}
