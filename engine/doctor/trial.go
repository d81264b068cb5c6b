package doctor

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"time"

	"ddro/engine/progress"
	"ddro/engine/t5"
	"ddro/engine/tensor"
)

// A Trial is a small model's training and search on one device, in one precision, held against the CPU's in fp32.
type Trial struct {
	Device    string `json:"device"`
	Precision string `json:"precision"`
	// Medians, in milliseconds.
	SFTStep  float64 `json:"sft_step_ms"`
	DDROStep float64 `json:"ddro_step_ms"`
	Query    float64 `json:"query_ms"`

	MRR        float64 `json:"mrr"`             // MRR@10 of the model that it trained
	StepError  float64 `json:"step_error"`      // the largest in a first step's loss or gradient norm, as a share
	ScoreError float64 `json:"score_error"`     // the largest in a search's log-probabilities, in nats
	Fault      string  `json:"fault,omitempty"` // why it failed
}

// A precision has the errors that its rounding explains.
type precision struct {
	name                  string
	kind                  tensor.Type
	stepError, scoreError float64
}

var (
	fp32 = precision{"fp32", tensor.Float32, 1e-3, 1e-3}
	bf16 = precision{"bf16", tensor.BFloat16, 0.02, 0.3}
)

// Guessing gives 0.09.
const leastMRR = 0.7

// Try adds a trial on the CPU in fp32, and one on the device in each precision that it has.
func (d *Diagnosis) Try(ctx context.Context, report progress.Reporter) error {
	type arm struct {
		tensor.Device
		precision
	}
	arms := []arm{{tensor.CPU, fp32}}
	if d.device != tensor.CPU {
		arms = append(arms, arm{d.device, fp32})
	}
	if d.device.HasBFloat16() {
		arms = append(arms, arm{d.device, bf16})
	} else {
		d.Advice = append(d.Advice, "bf16 was not tried, since this device has no instructions for it.")
	}
	e, err := newExercise()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "ddro-doctor-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	var reference outcome
	var first string // the first arm's checkpoint, which every arm searches
	done := report.Task("training and searching a small model", len(arms))
	for i, a := range arms {
		done(i)
		own, err := os.MkdirTemp(scratch, "")
		if err != nil {
			return err
		}
		first = cmp.Or(first, own)
		o, err := e.do(ctx, t5.Options{Device: a.Device, Precision: a.kind}, own, first)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if i == 0 {
			reference = o
		}
		trial := judge(o, reference, a.precision, err)
		trial.Device = a.String()
		d.Trials = append(d.Trials, trial)
		if trial.Fault != "" && d.Fault == "" {
			d.Fault = fmt.Sprintf("%s %s failed: %s", trial.Device, trial.Precision, trial.Fault)
		}
		if i == 0 && err != nil {
			break // there is nothing to compare with
		}
	}
	return nil
}

// judge holds an outcome against the reference. err is why it was cut short.
func judge(o, reference outcome, p precision, err error) Trial {
	milliseconds := func(d time.Duration) float64 { return d.Seconds() * 1000 }
	t := Trial{Precision: p.name, SFTStep: milliseconds(o.sftStep), DDROStep: milliseconds(o.ddroStep), Query: milliseconds(o.query), MRR: o.mrr}
	if err != nil {
		t.Fault = err.Error()
		return t
	}
	stepError, scoreError := 0.0, 0.0
	for i, want := range reference.firstSteps {
		stepError = max(stepError, math.Abs(o.firstSteps[i]/want-1))
	}
	lost := 0
	for i, wanted := range reference.scores {
		shared := 0
		for doc, want := range wanted {
			if got, found := o.scores[i][doc]; found {
				scoreError, shared = max(scoreError, math.Abs(got-want)), shared+1
			}
		}
		if shared < len(wanted)/2 { // rounding swaps only the last few
			lost++
		}
	}
	if sum := stepError + scoreError; math.IsNaN(sum) || math.IsInf(sum, 0) {
		t.Fault = "it gives values that are not numbers"
		return t
	}
	t.StepError, t.ScoreError = stepError, scoreError
	switch {
	case stepError > p.stepError:
		t.Fault = fmt.Sprintf("a step differs from the CPU's by %.2g of its size, and rounding explains %g", stepError, p.stepError)
	case scoreError > p.scoreError:
		t.Fault = fmt.Sprintf("a score differs from the CPU's by %.2g, and rounding explains %g", scoreError, p.scoreError)
	case lost > 0:
		t.Fault = fmt.Sprintf("%d searches find other documents than the CPU's", lost)
	case o.mrr < leastMRR:
		t.Fault = fmt.Sprintf("the model did not learn: its MRR@10 is %.2f, and should be %g or more", o.mrr, leastMRR)
	}
	return t
}
