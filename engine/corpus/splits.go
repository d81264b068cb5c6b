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

// candidates is where the training queries are kept whole, if some have been taken out of train.
const candidates = "candidates"

// completeSplits makes the splits that the qrels files do not give. With resplit, a lone file is
// split whatever it is named for.
func (c *Corpus) completeSplits(resplit bool) {
	report := &c.summary.Report
	_, hasTrain := c.splits[Train]
	_, hasDev := c.splits[Dev]
	_, hasTest := c.splits[Test]
	switch {
	case len(c.splits) == 1 && (hasDev || hasTest) && !resplit:
		given, sampled := Test, Dev
		if hasDev {
			given, sampled = Dev, Test
		}
		c.samplePseudoQueries(sampled)
		report.note("There are qrels for %s alone, and all their queries stay there. Training and %s use pseudo-queries sampled from the text. "+
			"To train on some of the queries, set data.resplit = true.", given, sampled)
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
// text, so the order of the files plays no part.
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
		s.add(query, train)
		if name != Train {
			s.Origin = drawnFromTrain
		}
		c.splits[name] = s
	}
}

// add takes a query from another split, with its judgments of missing documents.
func (s *split) add(query Query, from split) {
	s.Queries = append(s.Queries, query)
	if missing := from.Missing[query.ID]; missing != nil {
		if s.Missing == nil {
			s.Missing = map[string]map[string]int{}
		}
		s.Missing[query.ID] = missing
	}
}

func lot(query Query) string {
	sum := sha256.Sum256([]byte(splitSeed + fold(query.Text)))
	return string(sum[:])
}

// summariseSplits hashes the splits, separates their wordings, and counts them. The hashes come first,
// so that an edit to test does not make a run's training queries others than they were.
func (c *Corpus) summariseSplits() {
	report, fingerprint := &c.summary.Report, &c.summary.Fingerprint
	fingerprint.Train = c.hashSplit(c.splits[Train])
	fingerprint.Dev = c.hashSplit(c.splits[Dev])
	fingerprint.Test = c.hashSplit(c.splits[Test])

	train := c.splits[Train]
	c.separate(Dev, Test)
	c.separate(Train, Test)
	c.separate(Train, Dev)
	if len(c.splits[Train].Queries) < len(train.Queries) {
		c.splits[candidates] = train
	}
	for _, name := range splitNames {
		size := SplitSize{Name: name, Queries: len(c.splits[name].Queries), Pseudo: c.IsPseudo(name)}
		for _, query := range c.splits[name].Queries {
			size.Judgments += len(query.Judgments)
		}
		report.Splits = append(report.Splits, size)
	}
}

// separate takes out of one split the queries whose wording a later one has. They join the later one
// if that was drawn from the same file. Only a dev split that the user gave is left as it is.
func (c *Corpus) separate(earlier, later string) {
	from, to := c.splits[earlier], c.splits[later]
	taken := WordingsOf(to.Queries)
	var kept []Query
	for _, query := range from.Queries {
		isUsersDev := earlier == Dev && from.Origin == givenByFiles
		switch {
		case !taken.Has(query.Text):
			kept = append(kept, query)
		case isUsersDev:
			kept = append(kept, query)
			c.summary.Report.SharedQueries.add("%.60q in %s and %s", query.Text, earlier, later)
		case to.Origin == drawnFromTrain:
			to.add(query, from)
		case earlier == Train:
			c.summary.Report.SharedQueries.add("%.60q in %s and %s", query.Text, earlier, later)
		}
	}
	from.Queries = kept
	c.splits[earlier], c.splits[later] = from, to
}
