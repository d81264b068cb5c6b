package train

import (
	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/tensor"
)

// Data parallelism: each process takes some of a batch's queries through Backward, and all then Apply
// the sum of their gradients. A loss is a sum over queries, so that is Step but for rounding.

// Material is what a batch was made from, in a form that can be sent to another process.
type Material struct {
	Examples []Example
	Lists    []List
}

// Batch makes it again, but for its stage and its rate.
func (m Material) Batch(table *docid.Table, settings config.DDRO) Batch {
	if len(m.Lists) > 0 {
		return (&Preference{table: table, settings: settings}).batch(m.Lists)
	}
	return Likelihood(m.Examples, table)
}

// A Span is a batch's queries from one up to another.
type Span struct{ From, To int }

// Spans deals a batch's queries to at most n processes.
func (b Batch) Spans(n int) (spans []Span) {
	for from, size := 0, ceilDiv(b.Queries, n); from < b.Queries; from += size {
		spans = append(spans, Span{from, min(from+size, b.Queries)})
	}
	return spans
}

// A Share is what some queries add to a step's values.
type Share struct {
	Loss     float32
	LogProbs []float32
}

// Backward leaves the gradient of a span's share of the loss in the weights.
func (o *Optimiser) Backward(step int, batch Batch, span Span) (share Share, err error) {
	err = tensor.Differentiate(func() error {
		o.allocate()
		loss, logProbs, err := o.gradients(step, batch, span)
		if err == nil {
			read := tensor.Concat(append([]*tensor.Tensor{loss}, logProbs...)...).Floats()
			share = Share{read[0], read[1:]}
		}
		return err
	})
	return share, explainMemory(err)
}

// Apply has sum add up the processes' gradients, steps, and returns the norm of the whole gradient.
func (o *Optimiser) Apply(step int, rate float64, sum func(weights []*tensor.Tensor) error) (norm float32, err error) {
	err = tensor.Run(func() error {
		o.allocate()
		if err := sum(o.adamw.Weights); err != nil {
			return err
		}
		norm = o.adamw.Step(step, o.rates(rate), o.Decay, o.Clip).Reshape(1).Floats()[0]
		return nil
	})
	return norm, err
}
