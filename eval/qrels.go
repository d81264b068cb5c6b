// Package eval scores rankings against relevance judgements as trec_eval does,
// compares systems by a paired test, and reads and writes qrels and run files.
package eval

import (
	"fmt"
	"strings"

	"ddro/eval/internal/columns"
)

// Qrels holds relevance judgements: query id → document id → grade.
type Qrels map[string]map[string]int

var gradeColumn = &columns.Column{
	Name:    "grade",
	Headers: []string{"relevance", "rel", "grade", "label", "judgement", "judgment", "relevancy", "relevant", "rating", "score"},
	Whole:   true,
}

var qrelsFile = columns.Kind{
	Forms: []columns.Form{
		{Width: 4, Doc: 2, Value: 3, Column: gradeColumn}, // TREC and MS MARCO
		{Width: 3, Doc: 1, Value: 2, Column: gradeColumn}, // BEIR
	},
	Columns: []*columns.Column{gradeColumn},
	Advice:  `write each judgement as "query 0 document grade" or "query document grade", with whole grades, and tabs if ids have spaces`,
}

// ReadQrels reads judgements in the form of TREC and MS MARCO (query, unused,
// document, grade), of BEIR (query, document, grade), or in any order under a
// header. Columns are separated by tabs, spaces, commas or semicolons, and the
// file may be gzipped. Two different grades for one pair are an error.
func ReadQrels(path string) (Qrels, error) {
	qrels := Qrels{}
	err := columns.Read(path, qrelsFile, func(row columns.Row) error {
		grades := qrels[row.Query]
		if grades == nil {
			grades = map[string]int{}
			qrels[strings.Clone(row.Query)] = grades
		}
		grade := int(row.Value)
		if earlier, ok := grades[row.Doc]; ok && earlier != grade {
			return fmt.Errorf("document %.80q has grade %d for query %.80q here, and %d on an earlier line: keep one", row.Doc, grade, row.Query, earlier)
		}
		grades[strings.Clone(row.Doc)] = grade
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(qrels) == 0 {
		return nil, fmt.Errorf("%s: no judgements: %s", path, qrelsFile.Advice)
	}
	return qrels, nil
}
