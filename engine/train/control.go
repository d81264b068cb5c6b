package train

import (
	"ddro/docid"
	"ddro/engine/run"
)

// drawnControl is SFT on the very queries that a preference stage drew.
type drawnControl struct {
	steps    int
	rate     float64
	examples func(step int) []Example
	table    *docid.Table
}

// NewDrawnControl trains for some steps on each step's examples, whose inputs end in EOS.
func NewDrawnControl(steps int, examples func(step int) []Example, table *docid.Table, rate float64) Task {
	return drawnControl{steps: steps, rate: rate, examples: examples, table: table}
}

func (c drawnControl) Plan() []run.Stage { return []run.Stage{{Name: "control", Steps: c.steps}} }

func (c drawnControl) Batch(step int) Batch {
	batch := Likelihood(c.examples(step), c.table)
	batch.Stage, batch.Rate = "control", c.rate*schedule(step, c.steps, 0, linear)
	return batch
}
