package doctor

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/policy"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/engine/t5"
	"ddro/engine/text"
	"ddro/engine/train"
)

// The size of the exercise.
const (
	documents  = 32
	ownWords   = 4 // that a document has to itself
	vocabulary = 256
	batch      = 32
	sftSteps   = 50
	ddroSteps  = 7
	beams      = 10
)

// An exercise is a made-up collection that a small T5 learns in seconds, with what a real run needs of a
// device: inputs and docids of unlike lengths, dropout, both kinds of scoring, and a checkpoint.
type exercise struct {
	index   *search.Index
	queries [][]int32 // one for each document
}

func newExercise() (exercise, error) {
	names, docids := make([]string, documents), make([][]int32, documents)
	for doc := range documents {
		names[doc] = fmt.Sprint("d", doc)
		docids[doc] = slices.Concat([]int32{int32(2 + doc/4), int32(20 + doc)}, slices.Repeat([]int32{19}, doc%3), []int32{text.EOS})
	}
	table, err := docid.NewTable(names, docids)
	if err != nil {
		return exercise{}, err
	}
	trie, err := docid.NewTrie(table)
	e := exercise{index: &search.Index{Table: table, Trie: trie, Title: table.Doc, Piece: func(token int32) string { return fmt.Sprint(" ", token) }}}
	for doc := range documents {
		e.queries = append(e.queries, query(doc, train.Random(0, "query", doc)))
	}
	return e, err
}

// query has a document's own words, among some that any may have.
func query(doc int, random *rand.Rand) (tokens []int32) {
	const firstCommon, firstOwn = 64, vocabulary - documents*ownWords
	for range 3 + random.IntN(8) {
		tokens = append(tokens, int32(firstOwn+doc*ownWords+random.IntN(ownWords)), int32(firstCommon+random.IntN(firstOwn-firstCommon)))
	}
	return append(tokens, text.EOS)
}

func (e exercise) policy(model *t5.Model, renormalised bool) policy.Policy {
	return policy.Policy{Model: model, Trie: e.index.Trie, Renormalised: renormalised}
}

// An outcome is what a device made of the exercise.
type outcome struct {
	firstSteps []float64         // the loss and the gradient's norm at SFT's first step, and at DDRO's
	scores     []map[int]float64 // of each search's documents
	mrr        float64           // of the model that it trained

	sftStep, ddroStep, query time.Duration
}

// do trains a model from the seed, and saves it in own. Search reads the checkpoint in common, so that it has
// the same weights on every device. DDRO starts from the seed, where rounding is not yet magnified by sharp attention.
func (e exercise) do(ctx context.Context, options t5.Options, own, common string) (o outcome, err error) {
	if err := e.sft(ctx, &o, options, own); err != nil {
		return o, fmt.Errorf("SFT: %w", err)
	}
	if err := e.ddro(ctx, &o, options); err != nil {
		return o, fmt.Errorf("DDRO: %w", err)
	}
	if err := e.search(ctx, &o, options, common); err != nil {
		return o, fmt.Errorf("search: %w", err)
	}
	return o, nil
}

// newModel has the same weights on every device.
func newModel(options t5.Options) (*t5.Model, error) {
	shape := t5.Small()
	shape.Vocabulary, shape.Width, shape.FeedForward, shape.Heads, shape.HeadSize = vocabulary, 64, 128, 2, 32
	shape.Layers, shape.DecoderLayers, shape.Tied, shape.ScaleOutput = 2, 2, false, false
	options.Trainable = true
	return t5.New(shape, options, 0)
}

func (e exercise) sft(ctx context.Context, o *outcome, options t5.Options, dir string) error {
	model, err := newModel(options)
	if err != nil {
		return err
	}
	defer model.Close()
	p := e.policy(model, false)
	o.sftStep, err = o.steps(ctx, p, sftSteps, func(step int) train.Batch {
		model.Dropout = min(float64(step), 0.05) // whose masks differ by device, so the first step has none
		random, examples := train.Random(0, "examples", step), make([]train.Example, batch)
		for i := range examples {
			examples[i] = train.Example{Input: query(i%documents, random), Doc: int32(i % documents)}
		}
		b := train.Likelihood(examples, e.index.Table)
		b.Rate = 3e-3
		return b
	})
	if err != nil {
		return err
	}
	answers, err := p.Search(ctx, e.index, e.queries, search.Options{Beams: beams, K: beams}, nil)
	if err != nil {
		return err
	}
	for doc, answer := range answers {
		if at := slices.IndexFunc(answer.Results, func(r search.Result) bool { return r.Index == doc }); at >= 0 {
			o.mrr += 1 / float64(at+1) / documents
		}
	}
	return model.Save(dir)
}

func (e exercise) ddro(ctx context.Context, o *outcome, options t5.Options) error {
	model, err := newModel(options)
	if err != nil {
		return err
	}
	defer model.Close()
	model.Dropout = 0
	p, lists := e.policy(model, true), make([]train.List, documents)
	for doc := range int32(documents) {
		lists[doc] = train.List{Input: e.queries[doc], Docs: []int32{doc, doc ^ 1, (doc + 8) % documents}, Grades: []int{1, 0, 0}}
	}
	if err := train.ScoreReference(ctx, p, lists, nil); err != nil {
		return err
	}
	settings := config.DDRO{Objective: "pairwise", Beta: 0.4, Batch: train.Pairs(lists), Epochs: ddroSteps, LearningRate: 1e-4}
	o.ddroStep, err = o.steps(ctx, p, ddroSteps, train.NewPreference(lists, e.index.Table, settings, 0).Batch)
	return err
}

// steps takes some, and gives the median of their times, which leaves out a GPU's slow start.
func (o *outcome) steps(ctx context.Context, p policy.Policy, n int, batchAt func(step int) train.Batch) (time.Duration, error) {
	optimiser := train.Optimiser{Policy: p, Clip: 1}
	defer optimiser.Close()
	return medianTime(ctx, n, func(step int) error {
		values, err := optimiser.Step(step+1, batchAt(step))
		if step == 0 {
			o.firstSteps = append(o.firstSteps, values[run.Loss], values[run.GradientNorm])
		}
		return err
	})
}

func (e exercise) search(ctx context.Context, o *outcome, options t5.Options, dir string) error {
	model, err := t5.Load(dir, options)
	if err != nil {
		return err
	}
	defer model.Close()
	// Each query is searched alone, as one that is typed is, and they take turns at the two kinds of scoring.
	o.query, err = medianTime(ctx, len(e.queries), func(i int) error {
		answers, err := e.policy(model, i%2 == 0).Search(ctx, e.index, e.queries[i:i+1], search.Options{Beams: beams, K: beams}, nil)
		if err != nil {
			return err
		}
		scores := map[int]float64{}
		for _, result := range answers[0].Results {
			scores[result.Index] = result.Score
		}
		o.scores = append(o.scores, scores)
		return nil
	})
	return err
}

func medianTime(ctx context.Context, n int, work func(i int) error) (time.Duration, error) {
	times := make([]time.Duration, n)
	for i := range times {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		start := time.Now()
		if err := work(i); err != nil {
			return 0, err
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return times[n/2], nil
}
