package stage

import (
	"context"
	"slices"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/models"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/trainset"
	"ddro/engine/policy"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/engine/train"
)

// A devCheck scores a model as it trains.
type devCheck struct {
	corpus  *corpus.Corpus
	index   *search.Index
	options search.Options
	queries []corpus.Query
	inputs  [][]int32

	top        []train.List      // the reference's top ten, over which drift is measured
	preference *train.Preference // nil but for DDRO
	lists      []train.List      // held-out preferences
}

// newDevCheck is given nil preferences for a run that has no reference.
func newDevCheck(ctx context.Context, collection *corpus.Corpus, r *run.Run, docids *prepared.Docids, preferences *trainset.Preferences, task train.Task) (*devCheck, error) {
	c := r.Settings
	d := &devCheck{
		corpus:  collection,
		index:   docids.Index(collection.Title),
		options: search.Options{Beams: config.Beams(c.Train.DevBeams), K: retriever.TopK, LengthPenalty: c.Search.LengthPenalty},
		queries: evaluate.DevSample(collection, r.Kind, c),
	}
	d.inputs = models.Inputs(docids, c, d.queries)
	if preferences == nil || len(d.queries) == 0 {
		return d, nil
	}
	var err error
	key := cache.Key("top", len(d.queries), d.options.Beams, d.options.LengthPenalty)
	d.top, err = preferences.Scored(ctx, key, func(reference policy.Policy) ([]train.List, error) {
		return d.topLists(ctx, reference, preferences.Report)
	})
	if err != nil {
		return nil, err
	}
	if preference, ok := task.(*train.Preference); ok {
		d.preference = preference
		d.lists, err = preferences.Judged(ctx, corpus.Dev, d.queries)
	}
	return d, err
}

// topLists gives each query's best docids, by one document each.
func (d *devCheck) topLists(ctx context.Context, reference policy.Policy, report progress.Reporter) ([]train.List, error) {
	answers, err := reference.Search(ctx, d.index, d.inputs, d.options, report.Task("ranking dev by the reference", len(d.inputs)))
	sameDocid := func(a, b int32) bool { return d.index.Trie.Leaf(int(a)) == d.index.Trie.Leaf(int(b)) }
	lists := make([]train.List, len(answers))
	for i, answer := range answers {
		var docs []int32
		for _, result := range answer.Results {
			docs = append(docs, int32(result.Index))
		}
		lists[i] = train.List{Input: d.inputs[i], Docs: slices.CompactFunc(docs, sameDocid)}
	}
	return lists, err
}

func (d *devCheck) score(ctx context.Context, model replicas) (map[string]float64, error) {
	if len(d.queries) == 0 {
		return nil, nil
	}
	answers, err := model.search(ctx, d.inputs, d.options)
	if err != nil {
		return nil, err
	}
	metrics, err := evaluate.Measure(d.corpus, retriever.AsRun(d.queries, answers), corpus.Dev, d.queries)
	if err != nil {
		return nil, err
	}
	values := map[string]float64{run.DevMRR: metrics["MRR@10"], run.DevR1: metrics["R@1"], run.DevR10: metrics["R@10"], run.DevNDCG: metrics["nDCG@10"]}
	if len(d.top) == 0 {
		return values, nil
	}
	scores, err := model.score(ctx, d.top, nil)
	if err != nil {
		return nil, err
	}
	values[run.DevKL] = train.Drift(d.top, scores)
	if len(d.lists) == 0 {
		return values, nil
	}
	scores, err = model.score(ctx, d.lists, nil)
	if err != nil {
		return nil, err
	}
	values[run.DevLoss], err = d.preference.Loss(d.lists, scores)
	return values, err
}
