package corpus

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"ddro/engine/corpus/internal/layouts"
	"ddro/eval"
)

// examples is what one split's files hold, where queries stand beside their judgments.
type examples struct {
	texts     map[string]string
	qrels     eval.Qrels
	negatives map[string][]int32
	files     []File
	matched   bool // some judged document is in the corpus
}

// readExamples reads the splits that have no qrels files. It may find none.
func (c *Corpus) readExamples(files inventory, options Options) error {
	report := &c.summary.Report
	optionsFor := func(path string) Options { // The named columns are those of the documents' table.
		if slices.Contains(files.documents, path) {
			return options
		}
		return Options{Encoding: options.Encoding}
	}
	bySplit, err := files.examplesBySplit(keep(files.examples, func(path string) bool { return layouts.Of(path, optionsFor(path)).Judged }))
	if err != nil && len(files.qrels) > 0 {
		report.note("Only the qrels were used, since it is not clear which of %s hold the other queries.", baseNames(files.examples))
		return nil
	}
	if err != nil {
		return err
	}
	for _, name := range fileSplits {
		paths := bySplit[name]
		e := examples{texts: map[string]string{}, qrels: eval.Qrels{}, negatives: map[string][]int32{}}
		for _, path := range paths {
			found, err := layouts.Of(path, optionsFor(path)).ReadQueries(path, optionsFor(path), func(q layouts.Query) error {
				c.addExample(&e, path, q)
				return nil
			})
			if err != nil {
				return err
			}
			e.files = append(e.files, File{"queries", path, found.Form})
		}
		if len(e.qrels) == 0 {
			continue
		}
		if !e.matched && !slices.Contains(files.documents, paths[0]) && !isQueries(paths[0]) {
			report.note("%s was not used: none of the documents that its queries name is in the corpus.", paths[0])
			continue
		}
		c.splits[name], err = c.join(c.respell(e.qrels, e.texts), e.texts, false)
		if err != nil {
			return fmt.Errorf("%s: %w", paths[0], err)
		}
		report.Files = append(report.Files, e.files...)
		if name == Train || len(c.splits) == 1 { // Train may be drawn from a lone split.
			c.negatives = e.negatives
		}
	}
	return nil
}

func (c *Corpus) addExample(e *examples, path string, q layouts.Query) {
	report := &c.summary.Report
	if earlier, repeated := e.texts[q.ID]; repeated && earlier != q.Text {
		report.DuplicateQueryIDs.add("%q at %s", q.ID, place(path, q.Line))
		return
	}
	if len(q.Grades) == 0 {
		report.UnjudgedQueries.add("%q", q.ID)
		return
	}
	e.texts[q.ID] = q.Text
	if e.qrels[q.ID] == nil {
		e.qrels[q.ID] = map[string]int{}
	}
	for id, grade := range q.Grades {
		e.qrels[q.ID][id] = max(grade, e.qrels[q.ID][id])
		_, found := c.Index(id)
		e.matched = e.matched || found
	}
	for _, id := range q.Negatives {
		if doc, found := c.Index(id); found {
			e.negatives[q.ID] = append(e.negatives[q.ID], int32(doc))
		}
	}
}

// Negatives returns the documents that the collection's files give as negatives for a training
// query, the hardest first. None is relevant to it.
func (c *Corpus) Negatives(query Query) []int32 {
	return slices.DeleteFunc(slices.Clone(c.negatives[query.ID]), func(doc int32) bool { return query.Grade(int(doc)) > 0 })
}

// hashNegatives counts the training queries that have negatives, and adds those to the fingerprint.
func (c *Corpus) hashNegatives() {
	for _, query := range c.splits[Train].Queries {
		c.summary.Report.Negatives += min(1, len(c.Negatives(query)))
	}
	if c.summary.Report.Negatives == 0 {
		return
	}
	h := sha256.New()
	hashStrings(h, c.summary.Fingerprint.Train)
	for _, id := range slices.Sorted(maps.Keys(c.negatives)) {
		hashStrings(h, id, fmt.Sprint(c.negatives[id]))
	}
	c.summary.Fingerprint.Train = digest(h)
}
