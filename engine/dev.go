package engine

import (
	"context"
	"slices"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/policy"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/engine/train"
	"ddro/eval"
)

// A devCheck scores a model as it trains.
type devCheck struct {
	*attempt
	queries    []corpus.Query
	preference *train.Preference // nil but for DDRO

	inputs [][]int32
	top    []train.List // the reference's top ten, over which drift is measured
	lists  []train.List // held-out preferences
}

// sample picks the same n queries whatever the run's seed. With n of 0 it takes all.
func sample(queries []corpus.Query, n int) []corpus.Query {
	if n == 0 || n >= len(queries) {
		return queries
	}
	picked := make([]corpus.Query, n)
	for i, at := range train.Random(0, "sample").Perm(len(queries))[:n] {
		picked[i] = queries[at]
	}
	return picked
}

func (w *Workspace) devSample(kind run.Kind, c config.Config) []corpus.Query {
	n := c.Train.DevQueries
	if kind != run.SFT && c.DDRO.DevQueries > 0 {
		n = c.DDRO.DevQueries
	}
	return sample(w.corpus.Split(corpus.Dev), n)
}

func (d *devCheck) options() search.Options {
	return search.Options{Beams: config.Beams(d.settings.Train.DevBeams), K: topK, LengthPenalty: d.settings.Search.LengthPenalty}
}

func (d *devCheck) prepare(ctx context.Context) (err error) {
	d.inputs = inputsOf(d.docids, d.settings, d.queries)
	if d.run.Parent == "" || len(d.queries) == 0 {
		return nil
	}
	key := cache.Key("top", d.run.Data.Dev, len(d.queries), d.options().Beams, d.options().LengthPenalty)
	d.top, err = d.scoredLists(ctx, key, func(reference policy.Policy) ([]train.List, error) {
		answers, err := reference.Search(ctx, d.index(d.docids), d.inputs, d.options(), d.progress("ranking dev by the reference", len(d.inputs)))
		lists := make([]train.List, len(answers))
		for i, answer := range answers {
			lists[i].Input = d.inputs[i]
			for _, result := range answer.Results {
				lists[i].Docs = append(lists[i].Docs, int32(result.Index))
			}
			lists[i].Docs = slices.CompactFunc(lists[i].Docs, func(a, b int32) bool { return d.docids.Trie.Leaf(int(a)) == d.docids.Trie.Leaf(int(b)) })
		}
		return lists, err
	})
	if err == nil && d.preference != nil {
		d.lists, err = d.judgedLists(ctx, corpus.Dev, d.queries)
	}
	return err
}

func (d *devCheck) score(ctx context.Context, p policy.Policy) (map[string]float64, error) {
	if len(d.queries) == 0 {
		return nil, nil
	}
	answers, err := p.Search(ctx, d.index(d.docids), d.inputs, d.options(), nil)
	if err != nil {
		return nil, err
	}
	metrics, err := d.measure(asRun(d.queries, answers), corpus.Dev, d.queries)
	if err != nil {
		return nil, err
	}
	values := map[string]float64{run.DevMRR: metrics["MRR@10"], run.DevR1: metrics["R@1"], run.DevR10: metrics["R@10"], run.DevNDCG: metrics["nDCG@10"]}
	if len(d.top) == 0 {
		return values, nil
	}
	scores, err := train.Score(ctx, p, d.top, nil)
	if err != nil {
		return nil, err
	}
	values[run.DevKL] = train.Drift(d.top, scores)
	if len(d.lists) == 0 {
		return values, nil
	}
	scores, err = train.Score(ctx, p, d.lists, nil)
	if err != nil {
		return nil, err
	}
	values[run.DevLoss], err = d.preference.Loss(d.lists, scores)
	return values, err
}

// measure scores rankings over some of a split's queries.
func (w *Workspace) measure(rankings eval.Run, split string, queries []corpus.Query) (map[string]float64, error) {
	all, qrels := w.corpus.Qrels(split), eval.Qrels{}
	for _, query := range queries {
		qrels[query.ID] = all[query.ID]
	}
	system, err := eval.Score(split, rankings, qrels, eval.Options{})
	return system.Metrics, err
}
