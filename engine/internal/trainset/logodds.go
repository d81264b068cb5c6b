package trainset

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"ddro/engine/corpus"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/retriever"
)

// The teacher's scale is fitted on this many queries, each with its top documents.
const calibrationQueries, calibrationDepth = 500, 20

// logOdds gives the teacher's scores for some documents, in nats.
func (p *Preferences) logOdds(ctx context.Context, query corpus.Query, docs []int32) ([]float32, error) {
	if p.teacherScale == 0 {
		if err := p.calibrate(ctx); err != nil {
			return nil, err
		}
	}
	scores, err := p.teacherScores(ctx, query, docs)
	nats := make([]float32, len(scores))
	for i, score := range scores {
		nats[i] = float32(p.teacherScale * score)
	}
	return nats, err
}

// teacherScores puts a document that a run file does not rank level with the last that it does.
func (p *Preferences) teacherScores(ctx context.Context, query corpus.Query, docs []int32) ([]float64, error) {
	numbers := make([]int, len(docs))
	for i, doc := range docs {
		numbers[i] = int(doc)
	}
	scores, err := p.Teacher.Score(ctx, query, numbers)
	if err != nil || !slices.Contains(scores, math.Inf(-1)) {
		return scores, err
	}
	rankings, err := p.Teacher.Retrieve(ctx, []corpus.Query{query}, recordedDepth(p.Teacher, calibrationDepth), nil)
	last := 0.0
	if hits := rankings[query.ID]; len(hits) > 0 {
		last = hits[len(hits)-1].Score
	}
	for i, score := range scores {
		if math.IsInf(score, -1) {
			scores[i] = last
		}
	}
	return scores, err
}

// calibrate finds what the teacher's scores must be multiplied by to be log-odds. It asks dev, since a
// teacher may have learnt the training queries. A run file is asked only what it will teach.
func (p *Preferences) calibrate(ctx context.Context) (err error) {
	queries := p.Corpus.Split(corpus.Dev)
	if _, recorded := p.Teacher.(retriever.Recording); recorded || len(queries) == 0 {
		queries, err = p.pool()
		if err != nil {
			return err
		}
	}
	queries = evaluate.Sample(queries, calibrationQueries)
	rankings, err := p.Teacher.Retrieve(ctx, queries, calibrationDepth, nil)
	if err != nil {
		return err
	}
	var lists [][]float64
	for _, query := range queries {
		best := query.Best()
		if len(best) == 0 {
			continue
		}
		docs := []int32{int32(best[0])}
		for _, hit := range rankings[query.ID] {
			if doc, known := p.Corpus.Index(hit.Doc); known && query.Grade(doc) < 1 {
				docs = append(docs, int32(doc))
			}
		}
		scores, err := p.teacherScores(ctx, query, docs)
		if err != nil {
			return err
		}
		lists = append(lists, scores)
	}
	p.teacherScale = likeliestScale(lists)
	return nil
}

// likeliestScale gives the factor under which a softmax over each list makes its first most likely.
// One label in a hundred is taken to be random, so a teacher that is never wrong still has a finite scale.
func likeliestScale(lists [][]float64) float64 {
	const noise = 0.01
	slope := func(scale float64) (sum float64) {
		for _, scores := range lists {
			scaled := floats.ScaleTo(make([]float64, len(scores)), scale, scores)
			total := floats.LogSumExp(scaled)
			sum += (1-noise)*scores[0] + noise*floats.Sum(scores)/float64(len(scores))
			for i, score := range scores {
				sum -= math.Exp(scaled[i]-total) * score
			}
		}
		return sum
	}
	low, high := 1e-6, 1e6
	for high/low > 1.001 {
		if middle := math.Sqrt(low * high); slope(middle) > 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}
