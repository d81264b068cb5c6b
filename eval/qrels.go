// Package eval scores rankings against relevance judgements as trec_eval does,
// compares systems by a paired test, and reads and writes qrels and run files.
package eval

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ddro/eval/internal/columns"
	"ddro/internal/tabular"
)

// Qrels holds relevance judgements: query id → document id → grade.
type Qrels map[string]map[string]int

var gradeColumn = &columns.Column{
	Name:    "grade",
	Headers: []string{"relevance", "rel", "grade", "label", "judgement", "judgment", "relevancy", "relevant", "isrelevant", "rating", "score"},
	Whole:   true,
	Truth:   true,
}

var qrelsFile = columns.Kind{
	Forms: []columns.Form{
		{Width: 4, Doc: 2, Value: 3, Rank: columns.None, Column: gradeColumn}, // TREC and MS MARCO
		{Width: 3, Doc: 1, Value: 2, Rank: columns.None, Column: gradeColumn}, // BEIR
		{Width: 2, Doc: 1, Value: columns.None, Rank: columns.None, Column: gradeColumn},
	},
	Columns: []*columns.Column{gradeColumn},
	Advice:  `write each judgement as "query 0 document grade" or "query document grade", with whole grades, and tabs if ids have spaces`,
	IsSheet: IsQrelsSheet,
}

// IsQrelsSheet reports whether a workbook's sheet of this name is the one that ReadQrels takes.
func IsQrelsSheet(name string) bool {
	return tabular.Find([]string{name}, "qrels", "judgments", "judgements") == 0
}

// ReadQrels reads judgements in the form of TREC and MS MARCO (query, unused, document, grade), of
// BEIR (query, document, grade), of SMART (query, document, 0, 0), as pairs of ids, in any order under
// a header, or as pytrec_eval's JSON. Two different grades for one pair are an error.
func ReadQrels(path string) (Qrels, error) { return ReadQrelsAs(path, "") }

// ReadQrelsAs is ReadQrels for a file in the named encoding. Empty means UTF-8.
func ReadQrelsAs(path, encoding string) (Qrels, error) {
	qrels, smart := Qrels{}, Qrels{} // smart is nil once a row is not in SMART's form
	err := columns.Read(path, encoding, qrelsFile, func(row columns.Row) error {
		grade := int(row.Value)
		if earlier, ok := qrels[row.Query][row.Doc]; ok && earlier != grade {
			return fmt.Errorf("document %.80q has grade %d for query %.80q here, and %d on an earlier line: keep one", row.Doc, grade, row.Query, earlier)
		}
		qrels.set(row.Query, row.Doc, grade)
		if smart != nil && !smart.addSMART(row) {
			smart = nil
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(qrels) == 0:
		return nil, fmt.Errorf("%s: no judgements: %s", path, qrelsFile.Advice)
	case smart != nil:
		return smart, nil
	case slices.Contains([]string{"cranqrel", "cranqrel.txt", "cranqrel.gz"}, strings.ToLower(filepath.Base(path))):
		qrels.gradeCranfieldCodes()
	}
	return qrels, nil
}

func (q Qrels) set(query, doc string, grade int) {
	if q[query] == nil {
		q[strings.Clone(query)] = map[string]int{}
	}
	q[query][strings.Clone(doc)] = grade
}

// addSMART adds a row such as "01 1410 0 0", which says that document 1410 is relevant to
// query 1. It reports whether the row has that form.
func (q Qrels) addSMART(row columns.Row) bool {
	query, queryErr := strconv.Atoi(row.Query)
	doc, docErr := strconv.Atoi(row.Unused)
	if queryErr != nil || docErr != nil || doc == 0 || row.Doc != "0" || row.Value != 0 {
		return false
	}
	q.set(strconv.Itoa(query), strconv.Itoa(doc), 1)
	return true
}

// gradeCranfieldCodes turns Cleverdon's codes, from 1 for a complete answer to 4 for minimum
// interest, into grades from 4 to 1. Qrels that have a 0 were converted already.
func (q Qrels) gradeCranfieldCodes() {
	for _, codes := range q {
		for _, code := range codes {
			if code == 0 {
				return
			}
		}
	}
	for _, codes := range q {
		for doc, code := range codes {
			codes[doc] = 0
			if code >= 1 && code <= 4 {
				codes[doc] = 5 - code
			}
		}
	}
}
