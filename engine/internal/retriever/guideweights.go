package retriever

import (
	"context"
	"math"
	"slices"

	"ddro/engine/corpus"
	"ddro/engine/progress"
)

// guidePoolDepth is how many documents each part puts forward when a guide's weights are chosen. It is
// less than a plain sum's, since a model pays for every one.
const guidePoolDepth = 20

// weights chooses them on dev, once for each checkpoint. The model's is 1.
func (g Guided) weights(ctx context.Context, report progress.Reporter) ([]float64, error) {
	if err := g.sum.load(ctx, report); err != nil {
		return nil, err
	}
	return g.sum.cachedWeights(func() ([]float64, error) {
		sample, err := g.sum.devSample()
		if err != nil {
			return nil, err
		}
		var pools []pool
		done := report.Task("choosing the guide's weight on dev", len(sample))
		for batch := range slices.Chunk(sample, g.atOnce()) {
			done(len(pools))
			more, err := g.pools(ctx, batch)
			if err != nil {
				return nil, err
			}
			pools = append(pools, more...)
		}
		return chooseWeights(pools, len(g.sum.summed), true), nil
	})
}

// Quick reports whether a first search takes seconds at most: its weights are chosen already, or the
// model was made here from scratch, for a corpus that is not large.
func (g Guided) Quick() bool {
	const mostDocuments = 50_000
	if _, chosen := g.sum.chosenWeights(); chosen {
		return true
	}
	c, m := g.sum.Corpus, g.Model
	small := m.Run.Kind.TrainedHere() && m.Run.Settings.Model.Base == "" && m.Run.Settings.DDRO.Reference == ""
	return small && c.Len() <= mostDocuments && len(c.Split(corpus.Dev)) > 0
}

// pools has the model and each guide score the documents that any of them puts forward.
func (g Guided) pools(ctx context.Context, queries []corpus.Query) ([]pool, error) {
	c := g.sum.Corpus
	rankings, err := g.Model.Retrieve(ctx, queries, guidePoolDepth, nil)
	if err != nil {
		return nil, err
	}
	byGuide := make([][][]float32, len(g.guides())) // [guides][queries][documents]
	for i, guide := range g.guides() {
		byGuide[i], err = scoreAll(ctx, guide.Retriever, c, queries)
		if err != nil {
			return nil, err
		}
	}
	docs := make([][]int, len(queries))
	for i, query := range queries {
		hits := rankings[query.ID]
		for _, all := range byGuide {
			hits = append(hits, best(all[i], c.ID, guidePoolDepth)...)
		}
		docs[i], _ = inCorpus(c, hits)
		slices.Sort(docs[i])
		docs[i] = slices.Compact(docs[i])
	}
	byModel, err := g.Model.scoreEach(ctx, queries, docs)
	if err != nil {
		return nil, err
	}
	pools := make([]pool, len(queries))
	for i, query := range queries {
		p := pool{query: query, scores: make([][]float64, 1)}
		for j, score := range byModel[i] {
			if !math.IsInf(score, -1) { // no search returns a document that has no docid
				p.docs, p.scores[0] = append(p.docs, docs[i][j]), append(p.scores[0], score)
			}
		}
		for _, all := range byGuide {
			p.scores = append(p.scores, pick(all[i], p.docs))
		}
		pools[i] = p
	}
	return pools, nil
}

func pick(scores []float32, docs []int) []float64 {
	picked := make([]float64, len(docs))
	for i, doc := range docs {
		picked[i] = float64(scores[doc])
	}
	return picked
}
