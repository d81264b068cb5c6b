package engine

import (
	"context"
	"slices"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/pairs"
	"ddro/engine/policy"
	"ddro/engine/search"
	"ddro/engine/train"
	"ddro/engine/train/objective"
)

// preference plans the DDRO task. Its lists and their reference log-probabilities are cached, so
// trials that differ only in β, the objective or the schedule share them.
func (a *attempt) preference(ctx context.Context) (*train.Preference, error) {
	judged, err := a.judgedLists(ctx, corpus.Train, a.corpus.Split(corpus.Train))
	if err != nil {
		return nil, err
	}
	fromTeacher, err := a.teacherLists(ctx)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(judged, fromTeacher)
	lists := train.Filter(all, a.settings.DDRO.PairFilter)
	if len(all) == 0 {
		err = a.note(`There are no training queries to make pairs from, so this run is its reference. Set ddro.teacher = "bm25".`)
	} else if len(lists) == 0 {
		err = a.note("The reference separates every pair by more than ddro.pair_filter, so this run is its reference.")
	}
	return train.NewPreference(lists, a.docids.Table, a.settings.DDRO, a.settings.Seed), err
}

// scoredLists caches lists with their reference log-probabilities. The key names all that the lists
// depend on but the reference, whose ID is not enough: one deleted and trained again may have other weights.
func (a *attempt) scoredLists(ctx context.Context, key string, build func(reference policy.Policy) ([]train.List, error)) ([]train.List, error) {
	parent, err := a.Run(a.run.Parent)
	if err != nil {
		return nil, err
	}
	key = cache.Key(key, parent.ID, parent.Created.UnixNano(), a.Hardware(), a.settings.Model.InputTokens)
	return cache.Value(a.cache(), "lists", key, func() ([]train.List, error) {
		model, err := a.loadReference()
		if err != nil {
			return nil, err
		}
		defer model.Close()
		reference := newPolicy(model, a.docids, a.settings)
		lists, err := build(reference)
		if err != nil {
			return nil, err
		}
		scores, err := train.Score(ctx, reference, lists, a.progress("scoring by the reference", len(lists)))
		for i, score := range scores {
			lists[i].Reference = score
		}
		return lists, err
	})
}

// judgedLists sets judged queries' relevant documents against negatives.
func (a *attempt) judgedLists(ctx context.Context, split string, queries []corpus.Query) ([]train.List, error) {
	c, graded := a.settings, objective.ByName[a.settings.DDRO.Objective].Graded
	triples, err := a.folder().Digest("ddro.triples", c.DDRO.Triples)
	if err != nil {
		return nil, err
	}
	key := cache.Key(split, a.run.Data, len(queries), c.Seed, graded, c.BM25, c.DDRO.Negatives, c.DDRO.NegativesFrom, triples)
	return a.scoredLists(ctx, key, func(reference policy.Policy) ([]train.List, error) {
		inputs := inputsOf(a.docids, c, queries)
		if c.DDRO.Triples != "" && split == corpus.Train {
			read, err := a.triples(ctx, c)
			return withInputs(read.Lists(a.docids.Trie, c.DDRO.Negatives), inputs), err
		}
		negatives, err := a.negatives(ctx, reference, queries, inputs)
		if err != nil {
			return nil, err
		}
		var lists []pairs.List
		progress := a.progress("sampling negatives", len(queries))
		for i := 0; i < len(queries) && ctx.Err() == nil; i++ {
			lists = append(lists, pairs.Judged(i, queries[i], a.docids.Trie, graded, c.DDRO.Negatives, negatives, train.Random(c.Seed, "negatives", i))...)
			progress(i)
		}
		return withInputs(lists, inputs), ctx.Err()
	})
}

// negatives gives the source that the settings name. A triples file has none for dev, where BM25 stands in.
func (a *attempt) negatives(ctx context.Context, reference policy.Policy, queries []corpus.Query, inputs [][]int32) (pairs.Negatives, error) {
	switch c := a.settings; c.DDRO.NegativesFrom {
	case "random":
		return pairs.Random(a.corpus.Len()), nil
	case "beam":
		width := max(topK, c.DDRO.Negatives+4) // with room for the relevant documents among them
		options := search.Options{Beams: config.Beams(width), K: width}
		answers, err := reference.Search(ctx, a.index(a.docids), inputs, options, a.progress("searching for negatives", len(inputs)))
		candidates := make([][]int, len(answers))
		for i, answer := range answers {
			for _, result := range answer.Results {
				candidates[i] = append(candidates[i], result.Index)
			}
		}
		return pairs.First(candidates), err
	default:
		index, err := a.bm25(c.BM25, a.report)
		return pairs.Bands(index, queries), err
	}
}

func (w *Workspace) triples(ctx context.Context, c config.Config) (pairs.Triples, error) {
	if c.DDRO.Triples == "" {
		return nil, nil
	}
	path, err := w.file(ctx, c.DDRO.Triples, nil)
	if err != nil {
		return nil, err
	}
	return pairs.ReadTriples(path, w.corpus)
}

func withInputs(lists []pairs.List, inputs [][]int32) []train.List {
	joined := make([]train.List, len(lists))
	for i, list := range lists {
		joined[i] = train.List{Input: inputs[list.Query], Docs: list.Docs, Grades: list.Grades}
	}
	return joined
}
