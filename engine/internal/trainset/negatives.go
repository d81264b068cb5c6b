package trainset

import (
	"context"
	"math/rand/v2"
	"slices"

	"ddro/engine/bm25"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/pairs"
	"ddro/engine/internal/retriever"
	"ddro/engine/policy"
	"ddro/engine/search"
)

// Negatives are found for this many queries at once, which bounds the memory of their deep rankings.
const negativesAtOnce = 640

// This many more candidates are fetched than there are negatives, since some will be relevant.
const roomForRelevant = 4

// NegativesSystem names the system that negatives are sampled from, if any is. A file of triples has
// none for dev, where BM25 stands in.
func NegativesSystem(c config.DDRO) string {
	if c.NegativesFrom == config.FromTriples {
		return retriever.BM25
	}
	return c.NegativesSystem()
}

// negativesKey identifies where the negatives come from.
func (p *Preferences) negativesKey() (string, error) {
	if p.Negatives == nil {
		return p.Settings.DDRO.NegativesFrom, nil
	}
	triples, err := p.Dir.Digest("ddro.triples", p.Settings.DDRO.Triples)
	if err != nil {
		return "", err
	}
	system, err := p.Negatives.Key()
	return cache.Key(system, triples), err
}

// negatives gives the source that the settings name, for some queries.
func (p *Preferences) negatives(ctx context.Context, reference policy.Policy, queries []corpus.Query, inputs [][]int32, random *rand.Rand) (pairs.Negatives, error) {
	switch p.Settings.DDRO.NegativesFrom {
	case config.FromReference:
		return p.sampledNegatives(ctx, reference, queries, inputs, random)
	case config.FromRandom:
		return pairs.Random(p.Corpus.Len()), nil
	case config.FromBeam:
		width := max(retriever.TopK, p.Settings.DDRO.Negatives+roomForRelevant)
		options := search.Options{Beams: config.Beams(width), K: width}
		answers, err := reference.Search(ctx, p.Docids.Index(p.Corpus.Title), inputs, options, nil)
		candidates := make([][]int, len(answers))
		for i, answer := range answers {
			for _, result := range answer.Results {
				candidates[i] = append(candidates[i], result.Index)
			}
		}
		return pairs.First(candidates), err
	}
	rankings, err := p.Negatives.Retrieve(ctx, queries, bm25.BandsDepth, nil)
	return pairs.Bands(rankings, queries, p.Corpus), err
}

// sampledNegatives are drawn from the reference. A loss over a list says nothing of the documents outside
// it, so with the same few rivals every time the probability escapes to the rest. A teacher's favourites
// take up to half of the places.
func (p *Preferences) sampledNegatives(ctx context.Context, reference policy.Policy, queries []corpus.Query, inputs [][]int32, random *rand.Rand) (pairs.Negatives, error) {
	n := p.Settings.DDRO.Negatives
	candidates, err := reference.Sample(ctx, p.Docids.Index(p.Corpus.Title), inputs, n+roomForRelevant, random)
	if err != nil || p.Teacher == nil || n < 2 {
		return pairs.First(candidates), err
	}
	rankings, err := p.Teacher.Retrieve(ctx, queries, n/2, nil)
	for i, query := range queries {
		var favourites []int
		for _, hit := range rankings[query.ID] {
			if doc, known := p.Corpus.Index(hit.Doc); known {
				favourites = append(favourites, doc)
			}
		}
		others := slices.DeleteFunc(candidates[i], func(doc int) bool { return slices.Contains(favourites, doc) })
		candidates[i] = slices.Concat(favourites, others)
	}
	return pairs.First(candidates), err
}

func (p *Preferences) triples(ctx context.Context) (pairs.Triples, error) {
	if p.Settings.DDRO.Triples == "" {
		return pairs.OwnTriples(p.Corpus), nil
	}
	path, err := p.Dir.File(ctx, p.Settings.DDRO.Triples, nil)
	if err != nil {
		return nil, err
	}
	return pairs.ReadTriples(path, p.Corpus)
}
