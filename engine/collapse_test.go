package engine

import (
	"math"
	"testing"

	"ddro/engine/corpus"
	"ddro/engine/internal/models"
	"ddro/engine/run"
	"ddro/engine/t5"
	"ddro/engine/tensor"
	"ddro/engine/train"
)

// outside is the mean probability of the documents that are in no list.
func outside(scores [][]float32) float64 {
	inside := 0.0
	for _, list := range scores {
		for _, logProb := range list {
			inside += math.Exp(float64(logProb))
		}
	}
	return 1 - inside/float64(len(scores))
}

// A loss over a list says nothing of the documents outside it. In a model that is narrow for its corpus,
// whatever pushes the same few rivals down lifts others, unless those get their turn in a list too.
func TestFixedNegativesLetTheProbabilityEscapeAndSampledOnesDoNot(t *testing.T) {
	w := byDefault(t, gazetteer(100), "docid.kind=atomic", "model.width=8", "model.heads=1", "model.trains=embeddings",
		"pseudo.per_document=1", "sft.steps=1", "sft.learning_rate=0.03", "sft.embedding_learning_rate=0", "sft.epsilon=1e-4", "train.dev_checks=1",
		"ddro.objective=pairwise", "ddro.beta=1", "ddro.teacher=", "ddro.negatives=4", "ddro.negatives_from=beam",
		"ddro.masking=0", "ddro.batch=400", "ddro.steps=40", "ddro.learning_rate=0.1", "ddro.clip=0")
	p, reference := preferencesOf(t, w, nil)
	lists, err := p.Judged(t.Context(), corpus.Train, w.Corpus().Split(corpus.Train)) // of the top of the beam
	orFail(t, err)
	before, err := train.Score(t.Context(), reference, lists, nil)
	orFail(t, err)

	type outcome struct{ escaped, drift, mrr float64 }
	trained := func(negatives string) outcome {
		r, err := w.Trial("ddro.negatives_from=" + negatives)
		orFail(t, err)
		orFail(t, w.Training().Train(t.Context(), []*run.Run{r}, nil))
		last, _ := r.Latest()
		model, err := models.Load(last.Dir, p.Docids, p.Settings, t5.Options{Device: tensor.CPU, Precision: tensor.Float32})
		orFail(t, err)
		defer model.Close()
		after, err := train.Score(t.Context(), models.Policy(model, p.Docids, p.Settings), lists, nil)
		orFail(t, err)
		h := historyOf(t, w, r.ID)
		drift, _ := h.Last(run.DevKL)
		mrr, _ := h.Last(run.DevMRR)
		return outcome{outside(after) - outside(before), drift.Value, mrr.Value}
	}
	fixed, sampled := trained("beam"), trained("reference")
	if fixed.escaped < 0.3 || sampled.escaped > 0.05 || fixed.drift < 1.5*sampled.drift || fixed.mrr > sampled.mrr-0.05 {
		t.Errorf("fixed negatives give %+v, and sampled ones %+v", fixed, sampled)
	}
}
