package sizing

import (
	"cmp"
	"fmt"
	"math"
	"runtime"

	"ddro/engine/config"
	"ddro/engine/internal/models"
)

// Machine is what this one can do.
type Machine struct {
	Hardware string  // as in "cpu fp32"
	FLOPS    float64 // of a large matrix product there
	Threads  int
	Bytes    int64 // of memory
}

// Measure times the device that the settings choose, or the CPU if that one is not here.
func Measure(c config.Config) Machine {
	options, err := models.Compute(c)
	if err != nil {
		c.Device = "cpu"
		options, _ = models.Compute(c)
	}
	flops, _ := models.FLOPS(options) // a device that fails here fails the first run, and says why
	return Machine{Hardware: models.Hardware(c), FLOPS: max(flops, 1e9), Threads: runtime.GOMAXPROCS(0), Bytes: models.MemoryLimit()}
}

// An Estimate is of SFT, DDRO and the control together. It may be out by a half.
type Estimate struct {
	Seconds  float64 `json:"seconds"`
	Bytes    int64   `json:"bytes"`
	Hardware string  `json:"hardware"`
}

func (e Estimate) String() string {
	time := fmt.Sprintf("%.0f seconds", 5*math.Ceil(e.Seconds/5))
	if e.Seconds >= 100 {
		time = fmt.Sprintf("%.0f minutes", e.Seconds/60)
	}
	return fmt.Sprintf("Training all three runs should take about %s and %.1f GB on %s.", time, float64(e.Bytes)/1e9, e.Hardware)
}

// Rates that were measured on the benchmark collections.
const (
	efficiency     = 0.6   // of a training step, beside a large product
	stepPerWeight  = 3e-9  // seconds: AdamW goes at the speed of memory
	savePerWeight  = 15e-9 // seconds, for a checkpoint with its moments
	startPerNumber = 12e-9 // seconds on one thread, for each posting and each unit of width
	formsPerTerm   = 1.3   // words of one stem
	fixedSeconds   = 3
	fixedBytes     = 300e6
)

// work counts the examples of SFT and of the preference stage, and their steps.
func (s survey) work(c config.Config) (sftExamples, sftSteps, ddroQueries, ddroSteps float64) {
	budget := func(examples, batch, most int) (float64, float64) {
		steps := (examples + batch - 1) / batch
		steps = min(steps, cmp.Or(most, steps))
		return float64(min(examples, steps*batch)), float64(steps)
	}
	perDocument := c.SFT.IndexingEpochs*(c.SFT.Passages+2) + c.SFT.PseudoEpochs*c.Pseudo.PerDocument
	sftExamples, sftSteps = budget(s.documents*perDocument+c.SFT.QueryEpochs*s.examples, c.SFT.Batch, c.SFT.Steps)
	queries := s.examples
	if c.DDRO.Teacher != "" {
		queries += c.DDRO.TeacherQueries * s.documents
	}
	batch := max(1, c.DDRO.Batch/c.DDRO.Negatives)
	ddroQueries, ddroSteps = budget(cmp.Or(c.DDRO.Steps*min(batch, queries), c.DDRO.Epochs*queries), batch, 0)
	return sftExamples, sftSteps, ddroQueries, ddroSteps
}

func (s survey) estimate(c config.Config, on Machine) Estimate {
	m, documents := c.Model, float64(s.documents)
	width, layers := float64(m.Width), float64(m.Layers)
	perToken := layers * width * (6*width + 2*float64(m.FeedForward))
	table := (min(formsPerTerm*s.words, float64(m.Words)) + documents) * width
	weights := 2*table + 2*perToken
	// A step is a pass forward, one back, and one for the gradients of the weights that learn.
	learning, passes := weights, 3.0
	if m.EmbeddingsOnly() {
		learning, passes = table, 2
	}
	if m.EmbeddingsOnly() && m.FromContent() {
		perToken = 2 * width * width // only cross-attention is not silent
	}
	// The decoder reads one token, and the head weighs the first step's choices.
	tokens := min(s.queryWords+1, float64(m.InputTokens))
	pass := func(masking float64) float64 {
		return 2 * (perToken*((1-masking)*tokens+1) + min(documents, mostAtomic)*width) / (efficiency * on.FLOPS)
	}

	sftExamples, sftSteps, ddroQueries, ddroSteps := s.work(c)
	checks, checked := float64(c.Train.DevChecks+1), float64(min(s.dev, cmp.Or(c.Train.DevQueries, s.dev)))
	// DDRO and its control both step through the queries, and DDRO asks the reference twice.
	seconds := passes*sftExamples*pass(c.SFT.Masking) + (2*passes+2)*ddroQueries*pass(c.DDRO.Masking) +
		(6*checks*checked+3*float64(s.dev+s.test))*pass(0) +
		learning*(sftSteps+2*ddroSteps)*stepPerWeight + weights*2*checks*savePerWeight + fixedSeconds
	if m.FromContent() {
		seconds += s.postings * width * startPerNumber / float64(on.Threads)
	}
	if m.FromContent() && m.Encoder != "" {
		seconds += s.embeddingSeconds(m, on)
	}

	// Each weight has a gradient, two moments and the reference's copy.
	atOnce := float64(min(c.SFT.Batch, cmp.Or(c.Train.MicroBatch, c.SFT.Batch)))
	bytes := 20*weights + 4*atOnce*(30*layers*tokens*width+6*min(documents, mostAtomic)) + 40*s.postings + fixedBytes
	return Estimate{Seconds: seconds, Bytes: int64(bytes), Hardware: on.Hardware}
}

// embeddingSeconds is for an encoder of MiniLM's size, which reads each document and each word alone.
func (s survey) embeddingSeconds(m config.Model, on Machine) float64 {
	const flopsPerToken, mostTokens, tokensPerPosting, tokensPerWord = 21e6, 256, 2, 4
	tokens := min(tokensPerPosting*s.postings, mostTokens*float64(s.documents)) + tokensPerWord*(s.words+float64(m.EncoderWords))
	return tokens * flopsPerToken / (efficiency * on.FLOPS)
}
