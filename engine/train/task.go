// Package train optimises a policy: by supervised fine-tuning, or on preferences against a reference.
package train

import (
	"maps"
	"math"
	"math/rand/v2"

	"ddro/engine/policy"
	"ddro/engine/run"
	"ddro/engine/tensor"
)

// A Task is a run's whole curriculum. Each step's batch follows from the seed and the step's number
// alone, which is what makes a resume exact.
type Task interface {
	Plan() []run.Stage
	// Batch is called ahead, on a goroutine of its own and outside any tensor scope. Steps count from 0.
	Batch(step int) Batch
}

// A Batch is one step's work.
type Batch struct {
	Err      error // why the batch could not be made
	Stage    string
	Rate     float64
	Material Material
	Queries  int // the units that it can be split into
	Examples int // what its speed is counted in
	// Loss gives the share of the batch's loss that queries [from, to) bear, and their docids' log-probabilities.
	Loss func(p policy.Policy, from, to int) (loss, logProbs *tensor.Tensor)
	// Describe turns all those log-probabilities into values to plot. It may be nil.
	Describe func(logProbs []float32) map[string]float64
}

// Values gives a step's values to plot, from the share of all its queries and its gradient's norm.
func (b Batch) Values(whole Share, norm float32) map[string]float64 {
	values := map[string]float64{run.Loss: float64(whole.Loss), run.GradientNorm: float64(norm), run.LearningRate: b.Rate}
	if b.Describe != nil {
		maps.Copy(values, b.Describe(whole.LogProbs))
	}
	return values
}

// Steps totals a plan.
func Steps(task Task) int {
	steps := 0
	for _, stage := range task.Plan() {
		steps += stage.Steps
	}
	return steps
}

// Random gives a generator that depends on the seed, a purpose and some indexes, and on nothing else.
func Random(seed int, purpose string, indexes ...int) *rand.Rand {
	stream := uint64(0)
	mix := func(value uint64) {
		stream = (stream ^ value) * 0x9e3779b97f4a7c15
		stream ^= stream >> 29
	}
	for _, letter := range purpose {
		mix(uint64(letter))
	}
	for _, index := range indexes {
		mix(uint64(index))
	}
	return rand.New(rand.NewPCG(uint64(seed), stream))
}

// schedule is the share of the peak learning rate at a step: a linear rise, then a fall by `decay`.
func schedule(step, steps, warmup int, decay func(progress float64) float64) float64 {
	if step < warmup {
		return float64(step+1) / float64(warmup+1)
	}
	return decay(float64(step-warmup) / float64(steps-warmup))
}

func linear(progress float64) float64 { return 1 - progress }
func cosine(progress float64) float64 { return (1 + math.Cos(math.Pi*progress)) / 2 }

func ceilDiv(a, b int) int { return (a + b - 1) / b }
