package teach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/feedback"
	"ddro/engine/internal/models"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/trainset"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/engine/t5"
	"ddro/engine/text"
	"ddro/engine/train"
)

// Replay draws on at most this many training queries.
const mostQueries = 20000

// A Course teaches one run.
type Course struct {
	Parent     *retriever.Model
	Supervised *trainset.Supervised // the collection to replay
	Report     progress.Reporter
}

// Check refuses an entry that the parent could never learn.
func (c Course) Check(ctx context.Context, e diagnosis.Feedback) error {
	if err := e.Check(); err != nil {
		return err
	}
	if e.Removed != "" {
		return fmt.Errorf("the document %q has been removed", e.Removed)
	}
	docids, err := c.Parent.Docids(ctx, c.Report)
	if err != nil {
		return err
	}
	if len(docids.Encode(e.Query)) == 0 {
		return errors.New("the query has no word that the model can read")
	}
	_, err = resolve(e, c.Supervised.Corpus, docids.Trie)
	return err
}

// Teach teaches a copy of the parent those entries that are in force, and has keep make a run of it.
// Unless there are any that can be taught, it does not call keep.
func (c Course) Teach(ctx context.Context, entries []diagnosis.Feedback, keep func(fill func(*run.Run) error) error) (results []diagnosis.Lesson, steps int, err error) {
	docids, err := c.Parent.Docids(ctx, c.Report)
	if err != nil {
		return nil, 0, err
	}
	results, lessons := c.lessons(ctx, entries, docids)
	if len(lessons) == 0 {
		return results, 0, nil
	}
	c.Report.Begin("loading the model")
	reference, model, err := c.load(docids)
	if err != nil {
		return nil, 0, err
	}
	defer reference.Close()
	defer model.Close()
	f := &fitting{
		examiner:  examiner{lessons, docids.Index(c.Parent.Title), c.Parent.Options()},
		policy:    models.Policy(model, docids, c.Parent.Settings),
		reference: models.Policy(reference, docids, c.Parent.Settings),
	}
	if err := c.prepareReplay(ctx, f, docids); err != nil {
		return nil, 0, err
	}
	before, err := f.examine(ctx, f.reference)
	if err != nil {
		return nil, 0, err
	}
	steps, after, err := f.run(ctx, c.Report.Task("teaching", len(lessons)))
	if err != nil {
		return nil, 0, err
	}
	next := 0
	for i := range results {
		if r := &results[i]; r.Skipped == "" {
			r.Before, r.After, r.Met = before[next].rank, after[next].rank, after[next].met
			next++
		}
	}
	c.Report.Begin("saving")
	return results, steps, keep(func(r *run.Run) error {
		turn, err := r.Begin()
		if err != nil {
			return err
		}
		err = turn.Save(steps, true, func(dir string) error { return cmp.Or(model.Save(dir), docids.CopyTokenizer(dir)) })
		return errors.Join(err, turn.Close())
	})
}

// lessons gives a result for each entry in force, and a lesson for each of those that is not skipped.
func (c Course) lessons(ctx context.Context, entries []diagnosis.Feedback, docids *prepared.Docids) (results []diagnosis.Lesson, lessons []lesson) {
	results = []diagnosis.Lesson{}
	for i, inForce := range feedback.InForce(entries) {
		if !inForce {
			continue
		}
		result := diagnosis.Lesson{Feedback: entries[i]}
		if err := c.Check(ctx, entries[i]); err != nil {
			result.Skipped = err.Error()
		} else {
			l, _ := resolve(entries[i], c.Supervised.Corpus, docids.Trie)
			l.input = models.Input(docids, c.Parent.Settings, entries[i].Query)
			lessons = append(lessons, l)
		}
		results = append(results, result)
	}
	return results, lessons
}

func (c Course) load(docids *prepared.Docids) (reference, model *t5.Model, err error) {
	options, err := models.Compute(c.Parent.Settings)
	if err != nil {
		return nil, nil, err
	}
	learning := options
	learning.Trainable, learning.EmbeddingsOnly = true, true
	err = c.Parent.Run.LoadBest(func(best run.Checkpoint) error {
		reference, err = models.Load(best.Dir, docids, c.Parent.Settings, options)
		if err != nil {
			return err
		}
		model, err = models.Load(best.Dir, docids, c.Parent.Settings, learning)
		if err != nil {
			reference.Close()
			return err
		}
		model.Dropout = 0
		return nil
	})
	return reference, model, err
}

// prepareReplay finds the words that may move, and the queries that hold them still.
func (c Course) prepareReplay(ctx context.Context, f *fitting, docids *prepared.Docids) error {
	var tokens []int64
	answers := map[int]bool{}
	for _, l := range f.lessons {
		answers[l.better] = true
		for _, token := range l.input {
			if token != text.EOS || len(l.input) == 1 {
				tokens = append(tokens, int64(token))
			}
		}
	}
	slices.Sort(tokens)
	tokens = slices.Compact(tokens)

	settings := c.Parent.Run.Settings
	documents, err := c.Supervised.Documents(ctx, settings, docids, c.Report)
	if err != nil {
		return err
	}
	defer func() { _ = documents.Close() }()
	c.Report.Begin("choosing queries to replay")
	var queries []train.Example
	for _, query := range evaluate.Sample(c.Supervised.Corpus.Split(corpus.Train), mostQueries) {
		if best := query.Best(); len(best) > 0 {
			queries = append(queries, train.Example{Input: docids.Encode(query.Text), Doc: int32(best[0])})
		}
	}
	random := train.Random(settings.Seed, "replay")
	u := survey(tokens, documents, queries, answers, random)
	f.replay, err = replayLists(ctx, f.reference, f.index, u, c.Parent.Settings.Model.InputTokens, random)
	if err != nil {
		return err
	}
	f.words, err = newWords(f.policy.Model, tokens, u.rarity)
	return err
}
