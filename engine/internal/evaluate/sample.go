package evaluate

import (
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/run"
	"ddro/engine/train"
	"ddro/eval"
)

// Sample picks the same n queries whatever the run's seed. With n of 0 it takes all.
func Sample(queries []corpus.Query, n int) []corpus.Query {
	if n == 0 || n >= len(queries) {
		return queries
	}
	picked := make([]corpus.Query, n)
	for i, at := range train.Random(0, "sample").Perm(len(queries))[:n] {
		picked[i] = queries[at]
	}
	return picked
}

// DevSample is the dev queries that a kind of run is checked on as it trains.
func DevSample(collection *corpus.Corpus, kind run.Kind, c config.Config) []corpus.Query {
	n := c.Train.DevQueries
	if kind != run.SFT && c.DDRO.DevQueries > 0 {
		n = c.DDRO.DevQueries
	}
	return Sample(collection.Split(corpus.Dev), n)
}

// Measure scores rankings over some of a split's queries.
func Measure(collection *corpus.Corpus, rankings eval.Run, split string, queries []corpus.Query) (map[string]float64, error) {
	all, qrels := collection.Qrels(split), eval.Qrels{}
	for _, query := range queries {
		qrels[query.ID] = all[query.ID]
	}
	system, err := eval.Score(split, rankings, qrels, eval.Options{})
	return system.Metrics, err
}
