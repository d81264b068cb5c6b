package doctor

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
)

func TestADeviceThatFailsIsReportedAndLeaksNothing(t *testing.T) {
	d := Diagnosis{device: tensortest.Mock(t)}
	tensortest.NoLeaks(t)
	tensor.LimitMock(1000)
	tensortest.Must(t, d.Try(t.Context(), nil))
	if d.Trials[0].Fault != "" || !strings.HasPrefix(d.Fault, "mock fp32 failed: SFT: out of memory") {
		t.Errorf("got %+v", d)
	}
}

func TestEveryWrongOutcomeIsAFault(t *testing.T) {
	reference := outcome{firstSteps: []float64{5, 2}, scores: []map[int]float64{{0: -0.1, 1: -3}}, mrr: 1}
	for want, spoil := range map[string]func(o *outcome){
		"":                func(o *outcome) { o.firstSteps[0], o.scores[0][1] = 5.001, -3.0005 },
		"a step differs":  func(o *outcome) { o.firstSteps[1] = 2.01 },
		"a score differs": func(o *outcome) { o.scores[0][1] = -3.01 },
		"not numbers":     func(o *outcome) { o.firstSteps[1] = math.NaN() },
		"other documents": func(o *outcome) { o.scores[0] = map[int]float64{2: -0.1, 3: -3} },
		"did not learn":   func(o *outcome) { o.mrr = 0.5 },
	} {
		o := outcome{firstSteps: slices.Clone(reference.firstSteps), scores: []map[int]float64{maps.Clone(reference.scores[0])}, mrr: 1}
		spoil(&o)
		if got := judge(o, reference, fp32, nil).Fault; !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
