package corpus

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"
)

// A split that is made here takes a tenth of the distinct queries, up to maxHeldOut. The
// seed is fixed, so that runs with different training seeds are scored on the same queries.
const (
	maxHeldOut = 2000
	splitSeed  = "ddro splits 1\n"
)

// completeSplits makes the splits that the qrels files do not give.
func (c *Corpus) completeSplits() {
	report := &c.summary.Report
	_, hasTrain := c.splits[Train]
	_, hasDev := c.splits[Dev]
	_, hasTest := c.splits[Test]
	switch {
	case len(c.splits) == 1:
		c.splits = map[string]split{Train: slices.Collect(maps.Values(c.splits))[0]}
		c.holdOut(Dev, Test)
		report.note("There is one qrels file, so its queries were split at random, with a fixed seed, into train, dev and test.")
	case !hasTrain:
		report.note("There are no qrels for train, so training uses the documents and pseudo-queries alone.")
	case !hasDev:
		c.holdOut(Dev)
		report.note("There are no qrels for dev, so dev was drawn from the training queries, with a fixed seed.")
	case !hasTest:
		c.holdOut(Test)
		report.note("There are no qrels for test, so test was drawn from the training queries, with a fixed seed.")
	}
}

// holdOut moves training queries to the named splits. Queries are drawn by a hash of their
// wording, so those worded alike stay together and the order of the files plays no part.
func (c *Corpus) holdOut(names ...string) {
	train := c.splits[Train]
	elsewhere := map[string]bool{}
	for _, query := range slices.Concat(c.splits[Dev].Queries, c.splits[Test].Queries) {
		elsewhere[lot(query)] = true
	}
	lots := make([]string, len(train.Queries))
	for i, query := range train.Queries {
		lots[i] = lot(query)
	}
	drawn := slices.Compact(slices.Sorted(slices.Values(lots)))
	drawn = slices.DeleteFunc(drawn, func(lot string) bool { return elsewhere[lot] })
	size := min(max(len(drawn)/10, 1), maxHeldOut)

	destination := map[string]string{}
	for _, name := range names {
		if len(drawn) <= size {
			c.summary.Report.note("There are too few queries to make a %s split; add more to evaluate on it.", name)
			continue
		}
		for _, lot := range drawn[:size] {
			destination[lot] = name
		}
		drawn = drawn[size:]
	}
	delete(c.splits, Train)
	for i, query := range train.Queries {
		name := cmp.Or(destination[lots[i]], Train)
		s := c.splits[name]
		s.Queries = append(s.Queries, query)
		if missing := train.Missing[query.ID]; missing != nil {
			if s.Missing == nil {
				s.Missing = map[string]map[string]int{}
			}
			s.Missing[query.ID] = missing
		}
		c.splits[name] = s
	}
}

func lot(query Query) string {
	sum := sha256.Sum256([]byte(splitSeed + query.wording()))
	return string(sum[:])
}

// summariseSplits counts and hashes the splits, and looks for queries that stand in two.
func (c *Corpus) summariseSplits() {
	report, fingerprint := &c.summary.Report, &c.summary.Fingerprint
	fingerprint.Train = c.hashSplit(c.splits[Train])
	fingerprint.Dev = c.hashSplit(c.splits[Dev])
	fingerprint.Test = c.hashSplit(c.splits[Test])

	const reported = "reported"
	firstSplit := map[string]string{}
	for _, name := range splitNames {
		size := SplitSize{Name: name, Queries: len(c.splits[name].Queries)}
		for _, query := range c.splits[name].Queries {
			size.Judgments += len(query.Judgments)
			wording := query.wording()
			switch first := firstSplit[wording]; first {
			case "":
				firstSplit[wording] = name
			case name, reported:
			default:
				report.SharedQueries.add("%.60q in %s and %s", query.Text, first, name)
				firstSplit[wording] = reported
			}
		}
		report.Splits = append(report.Splits, size)
	}
}
