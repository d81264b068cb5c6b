package trainset

import (
	"cmp"
	"context"
	"slices"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/models"
	"ddro/engine/internal/pairs"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/workdir"
	"ddro/engine/policy"
	"ddro/engine/progress"
	"ddro/engine/t5"
	"ddro/engine/train"
	"ddro/engine/train/objective"
)

// Preferences makes the lists of one run that starts from a reference. They are cached with their
// reference log-probabilities, so trials that differ only in β, the objective or the schedule share them.
type Preferences struct {
	Dir      workdir.Dir
	Corpus   *corpus.Corpus
	Settings config.Config
	Docids   *prepared.Docids
	Report   progress.Reporter

	Reference Reference
	Negatives retriever.Retriever // nil where they come from the reference's beam, or at random
	Teacher   retriever.Retriever // nil if there is none

	teacherScale float64 // turns the teacher's scores into log-odds; 0 until it is fitted
}

// NoQueries is the note of a run that has nothing to learn from.
const NoQueries = `There are no training queries to make pairs from, so this run is its reference. Set ddro.teacher = "terms".`

// A Reference is the frozen model that lists are scored by.
type Reference struct {
	Key  string // identifies its weights, and the hardware that they compute on
	Load func() (*t5.Model, error)
	// Score is train.Score for the loaded model, on as many processes as there are.
	Score func(ctx context.Context, loaded policy.Policy, lists []train.List, progress func(done int)) ([][]float32, error)
}

// Check reads the files that the lists will need, so that a fault is found before any training. It
// needs neither the docids nor the reference.
func (p *Preferences) Check(ctx context.Context) error {
	if _, err := p.triples(ctx); err != nil {
		return err
	}
	if _, recorded := p.Teacher.(retriever.Recording); recorded {
		_, err := p.teacherQueries()
		return err
	}
	return nil
}

// Training gives the lists to train on: the judged queries' and the teacher's, less those that
// ddro.pair_filter drops. If none is left, the note says why.
func (p *Preferences) Training(ctx context.Context) (lists []train.List, note string, err error) {
	judged, err := p.Judged(ctx, corpus.Train, p.Corpus.Split(corpus.Train))
	if err != nil {
		return nil, "", err
	}
	fromTeacher, err := p.FromTeacher(ctx)
	if err != nil {
		return nil, "", err
	}
	all := slices.Concat(judged, fromTeacher)
	lists = train.Filter(all, p.Settings.DDRO.PairFilter)
	if len(all) == 0 {
		note = NoQueries
	} else if len(lists) == 0 {
		note = "The reference separates every pair by more than ddro.pair_filter, so this run is its reference."
	}
	return lists, note, nil
}

// Scored caches the lists that build makes, with their reference log-probabilities. The key names all
// that they depend on but the collection and the reference.
func (p *Preferences) Scored(ctx context.Context, key string, build func(reference policy.Policy) ([]train.List, error)) ([]train.List, error) {
	key = cache.Key(key, p.Corpus.Fingerprint(), p.Reference.Key, p.Settings.Model.InputTokens)
	return cache.Value(p.Dir.Cache(), "lists", key, func() ([]train.List, error) {
		model, err := p.Reference.Load()
		if err != nil {
			return nil, err
		}
		defer model.Close()
		reference := models.Policy(model, p.Docids, p.Settings)
		lists, err := build(reference)
		if err != nil {
			return nil, err
		}
		scores, err := p.Reference.Score(ctx, reference, lists, p.Report.Task("scoring by the reference", len(lists)))
		for i, score := range scores {
			lists[i].Reference = score
		}
		return lists, err
	})
}

// Judged sets the relevant documents of some of a split's queries against negatives.
func (p *Preferences) Judged(ctx context.Context, split string, queries []corpus.Query) ([]train.List, error) {
	c := p.Settings
	graded := objective.ByName[c.DDRO.Objective].Graded
	source, err := p.negativesKey()
	if err != nil {
		return nil, err
	}
	teacher, err := p.teacherKey()
	if err != nil {
		return nil, err
	}
	key := cache.Key(split, len(queries), c.Seed, c.DDRO.Negatives, source, teacher)
	return p.Scored(ctx, key, func(reference policy.Policy) ([]train.List, error) {
		inputs := models.Inputs(p.Docids, c, queries)
		if c.DDRO.NegativesFrom == config.FromTriples && split == corpus.Train {
			read, err := p.triples(ctx)
			if err != nil {
				return nil, err
			}
			return p.complete(ctx, read.Lists(p.Docids.Trie, c.DDRO.Negatives), queries, inputs)
		}
		var lists []pairs.List
		done := p.Report.Task("sampling negatives", len(queries))
		for from := 0; from < len(queries); from += negativesAtOnce {
			done(from)
			to := min(from+negativesAtOnce, len(queries))
			negatives, err := p.negatives(ctx, reference, queries[from:to], inputs[from:to], train.Random(c.Seed, "samples", from))
			if err != nil {
				return nil, err
			}
			for i := from; i < to; i++ {
				made := pairs.Judged(i-from, queries[i], p.Docids.Trie, graded, c.DDRO.Negatives, negatives, train.Random(c.Seed, "negatives", i))
				for _, list := range made {
					list.Query = i
					lists = append(lists, list)
				}
			}
		}
		return p.complete(ctx, lists, queries, inputs)
	})
}

// complete gives each list its query's input and, if the objective weighs them, the teacher's log-odds.
func (p *Preferences) complete(ctx context.Context, lists []pairs.List, queries []corpus.Query, inputs [][]int32) (complete []train.List, err error) {
	weighs := p.Teacher != nil && objective.ByName[p.Settings.DDRO.Objective].Weighs
	for _, list := range lists {
		made := train.List{Input: inputs[list.Query], Docs: list.Docs, Grades: list.Grades}
		if weighs {
			made.Teacher, err = p.logOdds(ctx, queries[list.Query], list.Docs)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		complete = append(complete, made)
	}
	return complete, ctx.Err()
}
