package trainset

import (
	"context"
	"slices"

	"ddro/engine/analysis"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/models"
	"ddro/engine/internal/pairs"
	"ddro/engine/policy"
	"ddro/engine/train"
	"ddro/engine/train/objective"
)

// A Draw deals out the queries of a preference stage whose lists are made afresh at every step, and
// the same to its control. Each step's follow from the seed and the step alone. It is not safe for concurrent use.
type Draw struct {
	*Preferences
	deck train.Deck[corpus.Query]
}

// Draws reports whether the settings ask for a Draw, and not for lists that are made once.
func Draws(c config.DDRO) bool { return c.NegativesFrom == config.FromReference }

// Draw deals from the training queries and, if there is a teacher, its pseudo-queries.
func (p *Preferences) Draw() (*Draw, error) {
	pool, err := p.pool()
	if err != nil {
		return nil, err
	}
	pool = slices.DeleteFunc(pool, func(query corpus.Query) bool { return len(query.Best()) == 0 })
	deck := train.Deck[corpus.Query]{Items: pool, PerEpoch: StepsPerEpoch(p.Settings.DDRO, len(pool)), Seed: p.Settings.Seed}
	return &Draw{Preferences: p, deck: deck}, nil
}

// StepsPerEpoch is how many steps a Draw takes to deal some queries once.
func StepsPerEpoch(c config.DDRO, queries int) int {
	perStep := max(1, c.Batch/c.Negatives)
	return (queries + perStep - 1) / perStep
}

// PerEpoch is the number of steps in one pass over the queries.
func (d *Draw) PerEpoch() int { return d.deck.PerEpoch }

// queries gives a step's queries, each without a share of its words.
func (d *Draw) queries(step int) []corpus.Query {
	queries, random := d.deck.Deal(step), train.Random(d.Settings.Seed, "noise", step)
	for i, query := range queries {
		queries[i].Text = analysis.Join(train.Mask(analysis.Fields(query.Text), d.Settings.DDRO.Masking, random))
	}
	return queries
}

// Examples is what the control learns at a step.
func (d *Draw) Examples(step int) (examples []train.Example) {
	for _, query := range d.queries(step) {
		input := models.Input(d.Docids, d.Settings, query.Text)
		for _, doc := range query.Best() {
			examples = append(examples, train.Example{Input: input, Doc: int32(doc)})
		}
	}
	return examples
}

// Lists is what the preference stage learns at a step.
func (d *Draw) Lists(ctx context.Context, reference policy.Policy, step int) ([]train.List, error) {
	c, queries := d.Settings, d.queries(step)
	inputs, random := models.Inputs(d.Docids, c, queries), train.Random(c.Seed, "negatives", step)
	negatives, err := d.negatives(ctx, reference, queries, inputs, random)
	if err != nil {
		return nil, err
	}
	var made []pairs.List
	for i, query := range queries {
		made = append(made, pairs.Judged(i, query, d.Docids.Trie, objective.ByName[c.DDRO.Objective].Graded, c.DDRO.Negatives, negatives, random)...)
	}
	lists, err := d.complete(ctx, made, queries, inputs)
	if err != nil {
		return nil, err
	}
	return lists, train.ScoreReference(ctx, reference, lists, nil)
}
