package eval

import (
	"math"
	"slices"
	"strconv"
)

// Mean is the system whose value for each query is the mean over runs, which were scored on the
// same qrels and differ only in their seed. Comparing two means so pairs them by query. The mean of
// one run is that run, under the new name.
func Mean(name string, runs []System) System {
	mean := runs[0]
	mean.Name, mean.MeanOf = name, nil
	if len(runs) == 1 {
		return mean
	}
	n := float64(len(runs))
	mean.Step, mean.Metrics, mean.Spread = nil, map[string]float64{}, map[string]float64{}
	mean.PerQuery = make(map[string]map[string]float64, len(runs[0].PerQuery))
	for _, run := range runs {
		mean.MeanOf = append(mean.MeanOf, run.Name)
		mean.Absent = max(mean.Absent, run.Absent)
		addShare(mean.Metrics, run.Metrics, n)
		for query, values := range run.PerQuery {
			if mean.PerQuery[query] == nil {
				mean.PerQuery[query] = make(map[string]float64, len(values))
			}
			addShare(mean.PerQuery[query], values, n)
		}
	}
	for metric, centre := range mean.Metrics {
		squares := 0.0
		for _, run := range runs {
			squares += (run.Metrics[metric] - centre) * (run.Metrics[metric] - centre)
		}
		mean.Spread[metric] = math.Sqrt(squares / (n - 1))
	}
	return mean
}

func addShare(sums, values map[string]float64, n float64) {
	for metric, value := range values {
		sums[metric] += value / n
	}
}

// Figure gives a metric as tables show it, with its spread if it has one, or "" if it was not measured.
func (s System) Figure(metric string) string {
	value, measured := s.Metrics[metric]
	if !measured {
		return ""
	}
	if spread, ok := s.Spread[metric]; ok {
		return rounded(value) + " ± " + rounded(spread)
	}
	return rounded(value)
}

func (s System) seeds() string { return strconv.Itoa(max(1, len(s.MeanOf))) }

func (r Report) hasMeans() bool {
	return slices.ContainsFunc(r.Systems, func(s System) bool { return len(s.MeanOf) > 0 })
}
