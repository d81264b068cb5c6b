package train

import (
	"math"
	"slices"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/policy"
	"ddro/engine/run"
	"ddro/engine/tensor"
	"ddro/engine/train/objective"
)

// Preference is the DDRO task: prefer each list's better documents, more than the reference does.
type Preference struct {
	lists    func(step int) ([]List, error)
	perEpoch int // steps
	table    *docid.Table
	settings config.DDRO
}

// NewPreference plans epochs over lists that hold their reference log-probabilities.
func NewPreference(lists []List, table *docid.Table, settings config.DDRO, seed int) *Preference {
	perEpoch := min(len(lists), ceilDiv(Pairs(lists), settings.Batch))
	deck := Deck[List]{Items: lists, PerEpoch: perEpoch, Seed: seed}
	return NewDrawnPreference(perEpoch, func(step int) ([]List, error) { return deck.Deal(step), nil }, table, settings)
}

// NewDrawnPreference plans epochs of some steps each, and asks for each step's lists when it comes to it.
func NewDrawnPreference(perEpoch int, lists func(step int) ([]List, error), table *docid.Table, settings config.DDRO) *Preference {
	return &Preference{lists: lists, perEpoch: perEpoch, table: table, settings: settings}
}

// Plan has one stage.
func (p *Preference) Plan() []run.Stage {
	steps := p.perEpoch * p.settings.Epochs
	if p.settings.Steps > 0 && steps > 0 {
		steps = p.settings.Steps
	}
	return []run.Stage{{Name: "preferences", Steps: steps}}
}

// Batch is quickest when asked for steps in order.
func (p *Preference) Batch(step int) Batch {
	lists, err := p.lists(step)
	if err != nil {
		return Batch{Err: err}
	}
	batch := p.batch(lists)
	batch.Stage, batch.Rate = "preferences", p.settings.LearningRate*schedule(step, Steps(p), p.settings.Warmup, cosine)
	return batch
}

func (p *Preference) batch(lists []List) Batch {
	loss := p.loss(lists)
	return Batch{
		Material: Material{Lists: lists},
		Queries:  len(lists),
		Examples: Pairs(lists),
		Loss: func(policy policy.Policy, from, to int) (*tensor.Tensor, *tensor.Tensor) {
			logProbs := policy.LogProbs(unzip(lists[from:to]))
			return loss(lists[from:to], logProbs), logProbs
		},
		Describe: func(logProbs []float32) map[string]float64 { return describe(lists, logProbs, p.settings.Beta) },
	}
}

// loss returns a function that gives any part's share of the mean loss over `all`.
func (p *Preference) loss(all []List) func(part []List, logProbs *tensor.Tensor) *tensor.Tensor {
	chosen, terms := objective.ByName[p.settings.Objective], 0
	for _, list := range all {
		terms += chosen.Terms(list.Grades)
	}
	return func(part []List, logProbs *tensor.Tensor) *tensor.Tensor {
		padded := p.pad(part, logProbs)
		loss := chosen.Sum(padded, p.settings.Beta).Scale(1 / float64(terms))
		if p.settings.Anchor > 0 {
			loss = loss.Add(objective.Anchor(padded).Scale(p.settings.Anchor / float64(len(all))))
		}
		return loss
	}
}

func (p *Preference) pad(lists []List, logProbs *tensor.Tensor) objective.Lists {
	var padded objective.Lists
	width := 0
	for _, list := range lists {
		width = max(width, len(list.Docs))
		padded.Grades, padded.Teacher = append(padded.Grades, list.Grades), append(padded.Teacher, list.Teacher)
		padded.Lengths = append(padded.Lengths, len(p.table.Docid(int(list.Docs[0]))))
	}
	index, reference, next := make([]int64, len(lists)*width), make([]float32, len(lists)*width), 0
	for i, list := range lists {
		for j, logProb := range list.Reference {
			index[i*width+j], reference[i*width+j] = int64(next), logProb
			next++
		}
	}
	device := logProbs.Device()
	padded.Policy = logProbs.Rows(device.Ints(index)).Reshape(len(lists), width)
	padded.Reference = device.Floats(reference, len(lists), width)
	return padded
}

// Loss is the objective on held-out lists, given the policy's scores for them.
func (p *Preference) Loss(lists []List, scores [][]float32) (loss float64, err error) {
	err = tensor.Run(func() error {
		loss = float64(p.loss(lists)(lists, tensor.CPU.Floats(slices.Concat(scores...))).Floats()[0])
		return nil
	})
	return loss, err
}

// describe averages over a batch's pairs. Reward accuracy asks whether the policy has moved the right
// way from the reference; ranking accuracy asks whether it now has the pair in the right order.
func describe(lists []List, logProbs []float32, beta float64) map[string]float64 {
	values, pairs := map[string]float64{}, float64(Pairs(lists))
	add := func(name string, value float64) { values[name] += value / pairs }
	right := func(lead float64) float64 {
		if math.Abs(lead) < 1e-6 {
			return 0.5
		}
		return max(0, math.Copysign(1, lead))
	}
	for _, list := range lists {
		reward := func(i int) float64 { return beta * float64(logProbs[i]-list.Reference[i]) }
		list.pairs(func(better, worse int) {
			add(run.RelevantLogProb, float64(logProbs[better]))
			add(run.NegativeLogProb, float64(logProbs[worse]))
			add(run.RelevantReward, reward(better))
			add(run.NegativeReward, reward(worse))
			add(run.Margin, reward(better)-reward(worse))
			add(run.RewardAccuracy, right(reward(better)-reward(worse)))
			add(run.RankingAccuracy, right(float64(logProbs[better]-logProbs[worse])))
		})
		logProbs = logProbs[len(list.Docs):]
	}
	return values
}
