package eval

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// System is the score of one run.
type System struct {
	Name string `json:"name"`
	// Queries is the number of judged queries, over which Metrics are averaged.
	Queries int `json:"queries"`
	// Absent is the number of those for which the run has no hit. They score 0.
	Absent  int                `json:"absent,omitempty"`
	Metrics map[string]float64 `json:"metrics"`
	// Step is the training step of the checkpoint that was searched, if known.
	Step *int `json:"step,omitempty"`
	// Settings describes the search, as in "10 beams". It is empty where
	// there is nothing to compare with other systems' settings, as for BM25.
	Settings string `json:"search,omitempty"`
	// MeanOf names the runs of which this system is the Mean, if it is one.
	MeanOf []string `json:"mean_of,omitempty"`
	// Spread is the standard deviation of each metric over those runs.
	Spread map[string]float64 `json:"spread,omitempty"`
	// Warnings are those of the function Warnings, if the caller asked for them. Tables print them.
	Warnings []string `json:"warnings,omitempty"`
	// PerQuery is query id → metric → value.
	PerQuery map[string]map[string]float64 `json:"per_query,omitempty"`
}

// Options are those of Score. The zero value gives the defaults.
type Options struct {
	// Level is the least grade that counts as relevant; 0 means 1.
	Level int
	// Metrics are names that ParseMetrics reads. Empty means the package's Metrics.
	Metrics []string
	// IgnoreIdenticalIDs drops a hit whose id is its query's, as BEIR does.
	IgnoreIdenticalIDs bool
}

// Score measures a run, averaging over all judged queries as trec_eval -c does.
// Queries without judgements are ignored, but a run that has only such queries
// is an error. The caller fills in Step, Settings and Warnings.
func Score(name string, run Run, qrels Qrels, options Options) (System, error) {
	if options.Level < 0 {
		return System{}, fmt.Errorf("the least relevant grade is %d: use 1 or more", options.Level)
	}
	if len(options.Metrics) == 0 {
		options.Metrics = Metrics
	}
	metrics := map[string]metric{}
	for _, spelling := range options.Metrics {
		m, err := parseMetric(spelling)
		if err != nil {
			return System{}, err
		}
		metrics[m.String()] = m
	}
	if len(qrels) == 0 {
		return System{}, errors.New("there are no judged queries to score against")
	}
	queries := slices.Sorted(maps.Keys(qrels)) // A fixed order makes the sums repeatable.
	inRun := func(query string) bool { _, ok := run[query]; return ok }
	if len(run) > 0 && !slices.ContainsFunc(queries, inRun) {
		return System{}, fmt.Errorf("%s has none of the judged queries (it has %.80q, the qrels have %.80q): check that both are of the same split",
			name, firstKey(run), queries[0])
	}

	system := System{
		Name:     name,
		Queries:  len(queries),
		Metrics:  make(map[string]float64, len(metrics)),
		PerQuery: make(map[string]map[string]float64, len(queries)),
	}
	for _, query := range queries {
		hits, err := run.ranked(query)
		if err != nil {
			return System{}, fmt.Errorf("%s: %w", name, err)
		}
		if len(hits) == 0 {
			system.Absent++
		}
		if options.IgnoreIdenticalIDs {
			hits = slices.DeleteFunc(slices.Clone(hits), func(hit Hit) bool { return hit.Doc == query })
		}
		r := newRanking(hits, qrels[query], max(options.Level, 1))
		values := make(map[string]float64, len(metrics))
		for key, m := range metrics {
			values[key] = measures[m.measure].value(r, m.k)
			system.Metrics[key] += values[key]
		}
		system.PerQuery[query] = values
	}
	for key := range system.Metrics {
		system.Metrics[key] /= float64(len(queries))
	}
	return system, nil
}
