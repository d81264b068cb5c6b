package interchange

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"ddro/engine/corpus"
	"ddro/eval"
)

// A TestSet is the authors' queries as the engine holds any others.
type TestSet struct {
	Queries []corpus.Query // with no judgments: those are in Qrels
	Qrels   eval.Qrels
	Inputs  map[string][]int32 // each query's own tokens, by its text

	Unanswerable int // queries whose document the table lacks
	Disagreeing  int // queries whose doc_id is not the table's docid for their document
}

// Decode gives each row an id, and a text that no row with other tokens has. The qrels use the table's ids.
func Decode(rows []TestQuery, table Table, spell func([]int32) string) TestSet {
	set, ids := TestSet{Qrels: eval.Qrels{}, Inputs: map[string][]int32{}}, NewIDs(table)
	for i, row := range rows {
		query := corpus.Query{ID: fmt.Sprint("q", i+1), Text: cmp.Or(strings.TrimSpace(spell(row.Input)), "(blank)")}
		for taken := set.Inputs[query.Text]; taken != nil && !slices.Equal(taken, row.Input); taken = set.Inputs[query.Text] {
			query.Text += " (" + query.ID + ")"
		}
		doc, found := ids.Find(row.Doc)
		if found {
			row.Doc = table.Doc(doc)
		}
		if !found || slices.Equal(table.Docid(doc), Placeholder) {
			set.Unanswerable++
		} else if row.Docid != nil && !slices.Equal(row.Docid, table.Docid(doc)) {
			set.Disagreeing++
		}
		set.Queries, set.Inputs[query.Text], set.Qrels[query.ID] = append(set.Queries, query), row.Input, map[string]int{row.Doc: 1}
	}
	return set
}

// Collection gives the files of a collection in which each document's text is its spelt docid, and
// both dev and test are the test set.
func (set TestSet) Collection(table Table, spell func([]int32) string) map[string][]byte {
	var documents, queries, qrels bytes.Buffer
	for doc := range table.Len() {
		name := cmp.Or(spell(table.Docid(doc)), "(blank)")
		writeRow(&documents, map[string]string{"_id": table.Doc(doc), "title": name, "text": name})
	}
	qrels.WriteString("query-id\tcorpus-id\tscore\n")
	for _, query := range set.Queries {
		writeRow(&queries, map[string]string{"_id": query.ID, "text": query.Text})
		for doc, grade := range set.Qrels[query.ID] {
			fmt.Fprintf(&qrels, "%s\t%s\t%d\n", query.ID, doc, grade)
		}
	}
	return map[string][]byte{
		"corpus.jsonl": documents.Bytes(), "queries.jsonl": queries.Bytes(),
		"qrels-dev.tsv": qrels.Bytes(), "qrels-test.tsv": qrels.Bytes(),
	}
}

func writeRow(out *bytes.Buffer, row map[string]string) {
	line, _ := json.Marshal(row) // strings always can be
	out.Write(append(line, '\n'))
}
