package trainset

import (
	"context"
	"slices"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/models"
	"ddro/engine/internal/pairs"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/progress"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/workdir"
	"ddro/engine/policy"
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
}

// A Reference is the frozen model that lists are scored by.
type Reference struct {
	Key  string // identifies its weights, and the hardware that they compute on
	Load func() (*t5.Model, error)
}

// Check reads the files that the lists will need, so that a fault is found before any training. It
// needs neither the docids nor the reference.
func (p *Preferences) Check(ctx context.Context) error {
	if _, err := p.triples(ctx); err != nil {
		return err
	}
	if _, recorded := p.Teacher.(retriever.Recording); recorded {
		_, _, err := p.teacherQueries()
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
		note = `There are no training queries to make pairs from, so this run is its reference. Set ddro.teacher = "bm25".`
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
		scores, err := train.Score(ctx, reference, lists, p.Report.Task("scoring by the reference", len(lists)))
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
	key := cache.Key(split, len(queries), c.Seed, graded, c.DDRO.Negatives, source)
	return p.Scored(ctx, key, func(reference policy.Policy) ([]train.List, error) {
		inputs := models.Inputs(p.Docids, c, queries)
		if c.DDRO.NegativesFrom == config.FromTriples && split == corpus.Train {
			read, err := p.triples(ctx)
			return withInputs(read.Lists(p.Docids.Trie, c.DDRO.Negatives), inputs), err
		}
		var lists []pairs.List
		done := p.Report.Task("sampling negatives", len(queries))
		for from := 0; from < len(queries); from += negativesAtOnce {
			done(from)
			to := min(from+negativesAtOnce, len(queries))
			negatives, err := p.negatives(ctx, reference, queries[from:to], inputs[from:to])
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
		return withInputs(lists, inputs), ctx.Err()
	})
}

func withInputs(lists []pairs.List, inputs [][]int32) []train.List {
	joined := make([]train.List, len(lists))
	for i, list := range lists {
		joined[i] = train.List{Input: inputs[list.Query], Docs: list.Docs, Grades: list.Grades}
	}
	return joined
}
