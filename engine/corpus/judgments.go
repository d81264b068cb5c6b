package corpus

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"ddro/eval"
)

// readSplits joins the queries to their judgments and makes any split that the files do not give.
func (c *Corpus) readSplits(files inventory, source Source) (err error) {
	c.splits = map[string]split{}
	if len(files.qrels) > 0 {
		err = c.readQrels(files, source.Options)
	}
	if err == nil {
		err = c.readExamples(files, source.Options)
	}
	if err != nil {
		return err
	}
	if len(c.splits) == 0 {
		c.samplePseudoQueries(Dev, Test)
		return nil
	}
	c.completeSplits(source.Resplit)
	c.dropUnanswerable()
	return nil
}

// A file that is named for no split is filed under "".
var fileSplits = []string{"", Train, Dev, Test}

// readQrels reads the splits of a collection whose queries and judgments are in separate files.
func (c *Corpus) readQrels(files inventory, options Options) error {
	report := &c.summary.Report
	texts, err := readQueries(files, options, report)
	if err != nil {
		return err
	}
	paths, err := files.qrelsBySplit(report)
	if err != nil {
		return err
	}
	judged := map[[2]string]bool{} // by id and text
	for _, name := range fileSplits {
		if paths[name] == nil {
			continue
		}
		qrels, err := readShards(paths[name], options.Encoding, report)
		if err != nil {
			return err
		}
		known, err := texts.of(name, qrels, report)
		if err == nil {
			err = c.summary.Numbered.check(qrels)
		}
		if err == nil {
			qrels = c.respell(qrels, known)
			c.splits[name], err = c.join(qrels, known, files.textFolder != "")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", paths[name][0], err)
		}
		for id := range qrels {
			judged[[2]string{id, known[id]}] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(texts.bySplit)) {
		for _, id := range sortedIDs(texts.bySplit[name]) {
			if !judged[[2]string{id, texts.bySplit[name][id]}] {
				report.UnjudgedQueries.add("%q", id)
			}
		}
	}
	return nil
}

func readShards(paths []string, encoding string, report *Report) (eval.Qrels, error) {
	all := eval.Qrels{}
	for _, path := range paths {
		qrels, err := eval.ReadQrelsAs(path, encoding)
		if err != nil {
			return nil, err
		}
		for query, grades := range qrels {
			maps.Copy(grades, all[query])
			all[query] = grades
		}
		report.Files = append(report.Files, File{Role: "qrels", Path: path})
	}
	return all, nil
}

// join refuses qrels that match no query or no document, which could only give metrics of 0.
func (c *Corpus) join(qrels eval.Qrels, texts map[string]string, textFolder bool) (split, error) {
	report := &c.summary.Report
	s := split{Missing: map[string]map[string]int{}}
	find := c.Index
	if textFolder {
		find = c.noteFinder()
	}
	ids := sortedIDs(qrels)
	matched, unmatched := false, ""
	for _, id := range ids {
		query := Query{ID: id, Text: texts[id]}
		if query.Text == "" {
			report.MissingQueries.add("%q", id)
			continue
		}
		for _, docID := range sortedIDs(qrels[id]) {
			grade := qrels[id][docID]
			if doc, found := find(docID); found {
				query.Judgments = append(query.Judgments, Judgment{doc, grade})
				matched = true
				continue
			}
			if s.Missing[id] == nil {
				s.Missing[id] = map[string]int{}
			}
			s.Missing[id][docID] = grade
			unmatched = cmp.Or(unmatched, docID)
			report.MissingDocuments.add("%q for query %q", docID, id)
		}
		s.Queries = append(s.Queries, query)
	}
	switch {
	case len(s.Queries) == 0:
		return s, fmt.Errorf("none of its queries, such as %q, is in the queries file; check data.queries and the order of the columns", ids[0])
	case !matched:
		return s, fmt.Errorf("none of its documents, such as %q, is in the corpus, whose ids look like %q; check that the files belong together", unmatched, c.ID(0))
	}
	return s, nil
}

// noteFinder lets qrels name a text file with its spaces, without its extension, and without its folder
// if no other has its name.
func (c *Corpus) noteFinder() func(id string) (int, bool) {
	byName := map[string][]int{}
	for doc := range c.Len() {
		name := path.Base(c.ID(doc))
		byName[name] = append(byName[name], doc)
	}
	return func(id string) (int, bool) {
		var named []int
		for _, suffix := range append([]string{""}, textExtensions...) {
			if doc, found := c.Index(textID(id) + suffix); found {
				return doc, true
			}
			named = append(named, byName[textID(id)+suffix]...)
		}
		if len(named) != 1 {
			return 0, false
		}
		return named[0], true
	}
}

func (c *Corpus) dropUnanswerable() {
	train := c.splits[Train]
	train.Queries = slices.DeleteFunc(train.Queries, func(query Query) bool {
		unanswerable := len(query.Best()) == 0
		if unanswerable {
			c.summary.Report.UnanswerableQueries.add("%q", query.ID)
		}
		return unanswerable
	})
	c.splits[Train] = train
}

// sortedIDs puts shorter ids first, so that q2 comes before q10.
func sortedIDs[V any](byID map[string]V) []string {
	return slices.SortedFunc(maps.Keys(byID), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
}
