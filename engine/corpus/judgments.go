package corpus

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"ddro/engine/corpus/internal/records"
	"ddro/eval"
)

var querySchema = records.Schema{
	Noun:       "query",
	ID:         []string{"_id", "queryid", "qid", "id", "questionid", "topicid", "number"},
	Text:       []string{"text", "query", "question", "querytext", "contents", "title"},
	Headerless: map[int][]string{2: {"id", "text"}},
}

// queryTexts holds texts by the split that their file is named for, or "", and then by
// id: files of different splits may each number their queries from 1.
type queryTexts map[string]map[string]string

func (t queryTexts) lookup(split, id string) string {
	return cmp.Or(t[split][id], t[""][id], t[Train][id], t[Dev][id], t[Test][id])
}

// readSplits joins the queries to their qrels and makes any split that the files do not give.
func (c *Corpus) readSplits(files layout, resplit bool) error {
	report := &c.summary.Report
	texts, err := readQueries(files.queries, report)
	if err != nil {
		return err
	}
	paths, err := qrelsBySplit(files.qrels, report)
	if err != nil {
		return err
	}
	c.splits = map[string]split{}
	judged := map[string]bool{}
	for _, name := range []string{"", Train, Dev, Test} {
		path, given := paths[name]
		if !given {
			continue
		}
		qrels, err := eval.ReadQrels(path)
		if err != nil {
			return err
		}
		qrels = c.respell(qrels, texts, name)
		report.Files = append(report.Files, File{Role: "qrels", Path: path})
		c.splits[name], err = c.join(qrels, texts, name, files.textFolder != "")
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		for id := range qrels {
			judged[id] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		for _, id := range sortedIDs(texts[name]) {
			if !judged[id] {
				report.UnjudgedQueries.add("%q", id)
			}
		}
	}
	c.completeSplits(resplit)
	c.dropUnanswerable()
	return nil
}

func readQueries(paths []string, report *Report) (queryTexts, error) {
	texts := queryTexts{}
	for _, path := range paths {
		name := splitOf(path)
		if texts[name] == nil {
			texts[name] = map[string]string{}
		}
		known := texts[name]
		format, err := records.Read(path, querySchema, func(r records.Record) error {
			if _, repeated := known[r.ID]; repeated {
				report.DuplicateQueryIDs.add("%q at %s", r.ID, place(path, r.Line))
			} else {
				known[r.ID] = r.Text
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		report.Files = append(report.Files, File{"queries", path, format})
	}
	return texts, nil
}

// qrelsBySplit files a lone file that is named for no split under "".
func qrelsBySplit(paths []string, report *Report) (map[string]string, error) {
	if len(paths) == 1 {
		return map[string]string{splitOf(paths[0]): paths[0]}, nil
	}
	bySplit := map[string]string{}
	for _, path := range paths {
		name := splitOf(path)
		if name == "" {
			report.note("%s was not read, since its name has none of train, dev and test.", path)
		} else if other, taken := bySplit[name]; taken {
			return nil, fmt.Errorf("%s and %s are both qrels for %s; move one away, or set data.qrels", other, path, name)
		} else {
			bySplit[name] = path
		}
	}
	if len(bySplit) == 0 {
		return nil, fmt.Errorf("there are several qrels files (%s); put train, dev or test in their names, or set data.qrels to one", baseNames(paths))
	}
	return bySplit, nil
}

// join refuses qrels that match no query or no document, which could only give metrics of 0.
func (c *Corpus) join(qrels eval.Qrels, texts queryTexts, name string, textFolder bool) (split, error) {
	report := &c.summary.Report
	s := split{Missing: map[string]map[string]int{}}
	ids := sortedIDs(qrels)
	matched, unmatched := false, ""
	for _, id := range ids {
		query := Query{ID: id, Text: texts.lookup(name, id)}
		if query.Text == "" {
			report.MissingQueries.add("%q", id)
			continue
		}
		for _, docID := range sortedIDs(qrels[id]) {
			grade := qrels[id][docID]
			if doc, found := c.judgedDocument(docID, textFolder); found {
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

// judgedDocument lets qrels name a text file with its spaces, and without its extension.
func (c *Corpus) judgedDocument(id string, textFolder bool) (int, bool) {
	if !textFolder {
		return c.Index(id)
	}
	for _, suffix := range append([]string{""}, textExtensions...) {
		if doc, found := c.Index(textID(id) + suffix); found {
			return doc, true
		}
	}
	return 0, false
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
