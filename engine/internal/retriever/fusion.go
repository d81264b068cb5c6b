package retriever

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/eval"
)

const (
	poolDepth     = 100  // the fewest documents that each part puts forward
	fusedAtOnce   = 256  // queries
	tuningQueries = 2000 // the most dev queries that choose the weights
)

// A fusion ranks by a weighted sum of other systems' scores. Every part scores each document that any
// part puts forward.
type fusion struct {
	Sources
	summed []part
}

func (f fusion) Runs() []*run.Run { return runsOf(f.summed...) }

func (f fusion) Key() (string, error) {
	keys := []any{config.FusionSign, f.Corpus.Fingerprint().Dev}
	for _, p := range f.summed {
		key, err := p.Key()
		if err != nil {
			return "", err
		}
		keys = append(keys, key)
	}
	return cache.Key(keys...), nil
}

func (f fusion) Describe(int) (settings string, step *int) {
	if weights, chosen := f.chosenWeights(); chosen {
		return f.spell(weights), nil
	}
	return "weights chosen on dev", nil
}

// spell reads like "1 × bm25 + 24 × dense, with weights chosen on dev".
func (f fusion) spell(weights []float64) string {
	terms := make([]string, len(weights))
	for i, weight := range weights {
		terms[i] = strconv.FormatFloat(weight, 'f', -1, 64) + " × " + f.summed[i].name
	}
	return strings.Join(terms, " + ") + ", with weights chosen on dev"
}

func (f fusion) chosenWeights() (weights []float64, chosen bool) {
	weights, err := f.cachedWeights(func() ([]float64, error) { return nil, errors.New("not chosen yet") })
	return weights, err == nil
}

func (f fusion) cachedWeights(choose func() ([]float64, error)) ([]float64, error) {
	key, err := f.Key()
	if err != nil {
		return nil, err
	}
	return cache.Value(f.Dir.Cache(), "weights", cache.Key(key, f.Corpus.Fingerprint()), choose)
}

// load comes before the weights are looked up, since a part's key changes when its model is fetched.
func (f fusion) load(ctx context.Context, report progress.Reporter) error {
	for _, p := range f.summed {
		if _, err := p.Retrieve(ctx, nil, poolDepth, report); err != nil {
			return err
		}
	}
	return nil
}

// weights chooses them on dev, once.
func (f fusion) weights(ctx context.Context, report progress.Reporter) ([]float64, error) {
	if err := f.load(ctx, report); err != nil {
		return nil, err
	}
	return f.cachedWeights(func() ([]float64, error) {
		sample, err := f.devSample()
		if err != nil {
			return nil, err
		}
		var pools []pool
		err = f.eachPool(ctx, sample, poolDepth, report.Task("choosing weights on dev", len(sample)), func(p pool) { pools = append(pools, p) })
		if err != nil {
			return nil, err
		}
		return chooseWeights(pools, len(f.summed), false), nil
	})
}

// devSample gives the queries that choose the weights.
func (f fusion) devSample() ([]corpus.Query, error) {
	dev := f.Corpus.Split(corpus.Dev)
	if len(dev) == 0 {
		return nil, errors.New("a sum's weights are chosen on dev, which has no queries: add dev qrels, or set data.resplit = true")
	}
	sample := make([]corpus.Query, min(len(dev), tuningQueries))
	for i := range sample {
		sample[i] = dev[i*len(dev)/len(sample)]
	}
	for _, p := range f.summed {
		if recording, ok := p.Retriever.(Recording); ok && !slices.ContainsFunc(sample, recording.Covers) {
			return nil, fmt.Errorf("%s ranks no dev query, so its weight cannot be chosen: import a run file that ranks dev too", p.name)
		}
	}
	return sample, nil
}

func (f fusion) Retrieve(ctx context.Context, queries []corpus.Query, depth int, report progress.Reporter) (eval.Run, error) {
	weights, err := f.weights(ctx, report)
	if err != nil {
		return nil, err
	}
	rankings := eval.Run{}
	err = f.eachPool(ctx, queries, max(depth, poolDepth), report.Task("adding up scores", len(queries)), func(p pool) {
		rankings[p.query.ID] = best(p.sum(weights), func(i int) string { return f.Corpus.ID(p.docs[i]) }, depth)
	})
	return rankings, err
}

func (f fusion) Score(ctx context.Context, query corpus.Query, docs []int) ([]float64, error) {
	weights, err := f.weights(ctx, nil)
	if err != nil {
		return nil, err
	}
	p := pool{query: query, docs: docs, scores: make([][]float64, len(f.summed))}
	for i, part := range f.summed {
		p.scores[i], err = f.scoresOf(ctx, part, query, docs, nil)
		if err != nil {
			return nil, err
		}
	}
	return p.sum(weights), nil
}

// eachPool gives use the pool of each query for which any part finds a document.
func (f fusion) eachPool(ctx context.Context, queries []corpus.Query, depth int, done func(int), use func(pool)) (err error) {
	for first := 0; first < len(queries); first += fusedAtOnce {
		done(first)
		batch := queries[first:min(first+fusedAtOnce, len(queries))]
		rankings := make([]eval.Run, len(f.summed))
		for i, part := range f.summed {
			rankings[i], err = part.Retrieve(ctx, batch, depth, nil)
			if err != nil {
				return err
			}
		}
		for _, query := range batch {
			p, err := f.poolOf(ctx, query, rankings)
			if err != nil {
				return err
			}
			if len(p.docs) > 0 {
				use(p)
			}
		}
	}
	return nil
}

func (f fusion) poolOf(ctx context.Context, query corpus.Query, rankings []eval.Run) (p pool, err error) {
	p = pool{query: query, scores: make([][]float64, len(f.summed))}
	known := make([]map[int]float64, len(f.summed))
	for i, ranking := range rankings {
		docs, scores := inCorpus(f.Corpus, ranking[query.ID])
		known[i] = make(map[int]float64, len(docs))
		for rank, doc := range docs {
			known[i][doc] = scores[rank]
		}
		p.docs = append(p.docs, docs...)
	}
	slices.Sort(p.docs)
	p.docs = slices.Compact(p.docs)
	for i, part := range f.summed {
		p.scores[i], err = f.scoresOf(ctx, part, query, p.docs, known[i])
		if err != nil {
			return p, err
		}
	}
	return p, ctx.Err()
}

// scoresOf asks a part for the scores that are not known already. A document that a run file does not
// rank takes the lowest score that the file has for the query.
func (f fusion) scoresOf(ctx context.Context, p part, query corpus.Query, docs []int, known map[int]float64) ([]float64, error) {
	unknown := slices.DeleteFunc(slices.Clone(docs), func(doc int) bool { _, ok := known[doc]; return ok })
	asked, err := p.Score(ctx, query, unknown)
	if err != nil {
		return nil, err
	}
	floor := 0.0
	if slices.Contains(asked, math.Inf(-1)) {
		ranking, err := p.Retrieve(ctx, []corpus.Query{query}, math.MaxInt, nil)
		if err != nil {
			return nil, err
		}
		if hits := ranking[query.ID]; len(hits) > 0 {
			floor = hits[len(hits)-1].Score
		}
	}
	scores := make([]float64, len(docs))
	for i, doc := range docs {
		score, ok := known[doc]
		if !ok {
			score, asked = asked[0], asked[1:]
		}
		if math.IsInf(score, -1) {
			score = floor
		}
		scores[i] = score
	}
	return scores, nil
}
