// Package sizing fits a preset to a collection: the kind of docid, the model's width, and how long it trains.
package sizing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/corpus"
)

// A Request is a preset, and what the user has asked of it.
type Request struct {
	Preset  config.Config
	Set     []string // assignments that stand, whatever the collection
	Minutes float64  // for all three runs; 0 for no budget
	Machine Machine
}

// A Plan is the settings that were chosen, and why.
type Plan struct {
	Settings config.Config `json:"-"`
	Reasons  []string      `json:"reasons"`
	Estimate *Estimate     `json:"estimate,omitempty"` // nil for a pretrained model, whose size is not yet known
}

// Fit scales a preset that starts from the content, and leaves the demo's and any other as it is.
func Fit(collection *corpus.Corpus, r Request) (Plan, error) {
	asked, err := r.Preset.With(r.Set...)
	if err != nil {
		return Plan{}, err
	}
	s, plan := takeSurvey(collection), Plan{Settings: asked, Reasons: []string{}}
	if r.Preset.Model.FromContent() && r.Preset.Preset != config.DemoPreset {
		chosen := recipeFor(asked.Model)
		if asked.Model.FromContent() {
			chosen = s.choose(asked)
		}
		plan.Settings, err = r.Preset.With(slices.Concat(chosen.set, r.Set)...)
		if err != nil {
			return Plan{}, err
		}
		for _, key := range slices.Sorted(maps.Keys(chosen.reasons)) {
			if !assigns(r.Set, key) {
				plan.Reasons = append(plan.Reasons, chosen.reasons[key])
			}
		}
	}
	if asked.Model.Base != "" && r.Minutes > 0 {
		return Plan{}, fmt.Errorf("--minutes sizes a model from scratch, and this one starts from %s: leave it out, and set sft.steps and ddro.steps", asked.Model.Base)
	} else if asked.Model.Base != "" {
		return plan, nil
	}
	plan.Settings, err = s.withinBudget(plan.Settings, r)
	plan.Estimate = new(s.estimate(plan.Settings, r.Machine))
	return plan, err
}

func assigns(set []string, key string) bool {
	return slices.ContainsFunc(set, func(assignment string) bool {
		name, _, _ := strings.Cut(assignment, "=")
		return strings.EqualFold(strings.TrimSpace(name), key)
	})
}

// A choice is assignments, with the reasons for those that a user might wonder at.
type choice struct {
	set     []string
	reasons map[string]string // by setting
}

func (c *choice) assign(key string, value any) { c.set = append(c.set, fmt.Sprint(key, "=", value)) }

const (
	// Beyond this many documents, one softmax over them all makes a query slow.
	mostAtomic = 200_000
	// A stage trains on no more examples than this: the start has seen them all already.
	mostExamples = 120_000
	// From this many training queries up, batches are four times as large.
	manyQueries = 40_000
	// A batch with more logits than this is taken in parts.
	mostLogits = 8 << 20
)

func (s survey) choose(asked config.Config) choice {
	c := choice{reasons: map[string]string{}}
	kind, why := s.docidKind()
	c.assign("docid.kind", kind)
	c.reasons["docid.kind"] = fmt.Sprintf("Docids: %s, since %s.", kind, why)

	// A width of one a document loses nothing. Beyond 512 there is little more to gain.
	width := min(512, max(64, (s.documents+2+63)/64*64))
	c.assign("model.width", width)
	if asked.Model.Encoder != "" {
		c.assign("model.width", width+(asked.Model.EncoderWidth+63)/64*64)
	}
	crowded := s.documents > 2*width
	if crowded {
		// Documents then share the width, and the fit that keeps them apart is easily spoilt.
		c.set = append(c.set, "ddro.hold_lengths=true", "ddro.beta=0.4", "sft.epsilon=2e-6", "sft.learning_rate=0.006", "ddro.learning_rate=0.015", "control.learning_rate=0.003")
	}
	if s.grams >= 0.2 {
		c.assign("model.input_tokens", 256)
		c.reasons["model.input_tokens"] = "Queries may have 256 tokens, since the text is read in overlapping pairs of characters."
	}
	if s.relevant >= 3 {
		c.assign("model.smoothing", 0.3)
		c.reasons["model.smoothing"] = fmt.Sprintf("Documents borrow from their neighbours, since a query has %.1f relevant ones.", s.relevant)
	}

	// Spans of the text teach less than real queries do, and in numbers they undo the start.
	perDocument := min(10, max(1, (2000-s.examples)/s.documents))
	if asked.Pseudo.Generator == "" && asked.Pseudo.File == "" {
		c.assign("pseudo.per_document", perDocument)
	}
	c.assign("ddro.teacher_queries", perDocument)

	examples, batch := s.examples+perDocument*s.documents, asked.SFT.Batch
	if examples >= manyQueries {
		batch *= 4
		c.assign("sft.batch", batch)
		c.assign("sft.query_epochs", 1)
		c.assign("ddro.batch", 4*asked.DDRO.Batch)
		c.assign("train.dev_checks", 4)
		c.assign("train.dev_queries", 2000)
	}
	epochs := 1
	if crowded && s.examples >= manyQueries {
		// So many real queries repay a second pass, if it is held closer to the reference.
		epochs = 2
		c.assign("ddro.epochs", epochs)
		c.set = append(c.set, "ddro.beta=1.6", "ddro.learning_rate=0.012", "control.learning_rate=0.012")
	}
	if examples > mostExamples {
		c.assign("sft.steps", mostExamples/batch)
		c.assign("ddro.steps", epochs*mostExamples/batch)
	}
	if s.documents*batch > mostLogits {
		c.assign("train.micro_batch", 256)
	}
	return c
}

func (s survey) docidKind() (kind, why string) {
	switch share := float64(s.sharing) / float64(s.documents); {
	case s.documents > mostAtomic:
		return "cluster", fmt.Sprintf("%d documents are slow to weigh in one step. The model alone then ranks much less well: "+
			"guide it, as in --run ddro+terms, or set docid.kind to atomic", s.documents)
	case share <= 0.05:
		return "branch", "the first words of the documents' names tell them apart"
	default:
		words := slices.SortedFunc(maps.Keys(s.firstWords), func(a, b string) int {
			return cmp.Or(s.firstWords[b]-s.firstWords[a], strings.Compare(a, b))
		})
		return "atomic", fmt.Sprintf("%.0f%% of the documents' names share their first word, such as %.24q, and a first token could not say which is meant. "+
			"For a deeper beam tree, at some cost in quality, set docid.kind to branch or cluster", 100*share, words[0])
	}
}

// recipeFor replaces the recipe of a start from the content, whose few gentle steps would teach another model nothing.
func recipeFor(m config.Model) choice {
	set := strings.Fields(`model.trains=all model.encoder= sft.epsilon=1e-8 ddro.objective=soft ddro.beta=1 ddro.learning_rate=5e-5 ddro.masking=0.2 ddro.clip=0.5 ddro.teacher_queries=20 control.learning_rate=1e-4`)
	if m.Base == "" {
		return choice{
			set: append(set, strings.Fields(`model.width=128 pseudo.per_document=100 sft.indexing_epochs=4 sft.pseudo_epochs=12 sft.query_epochs=12
				sft.batch=512 sft.learning_rate=5e-4 sft.embedding_learning_rate=0.01 sft.masking=0.6`)...),
			reasons: map[string]string{"sft.learning_rate": "SFT is longer and faster than the preset's, since the model starts at random."},
		}
	}
	// T5's pretrained embeddings are about a hundred times as large as its other weights.
	return choice{
		set: append(set, strings.Fields(`docid.kind=tu pseudo.per_document=60 sft.indexing_epochs=2 sft.pseudo_epochs=8 sft.query_epochs=8
			sft.learning_rate=1e-3 sft.embedding_learning_rate=0.5 sft.warmup=20 sft.masking=0.4 train.dev_checks=5 train.dev_queries=500`)...),
		reasons: map[string]string{"sft.learning_rate": "SFT is longer and faster than the preset's, since the model is pretrained."},
	}
}
