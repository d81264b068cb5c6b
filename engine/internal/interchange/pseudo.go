package interchange

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ddro/internal/textfile"
)

var (
	documentNames = []string{"docid", "documentid", "corpusid", "doc", "id", "pid", "docno"}
	queryNames    = []string{"queries", "predictedqueries", "generatedqueries", "pseudoqueries", "pseudoquery", "query", "question"}
)

const pseudoShape = `a row is id<TAB>query, or {"id": "d1", "queries": ["…"]}`

// PseudoQueries is a file's queries for each document.
type PseudoQueries struct {
	ByDoc   [][]string
	Unknown int // rows for documents that the corpus lacks
}

// ReadPseudoQueries reads rows of a document's id and its queries, as TSV, CSV or JSON Lines. A
// document may have several rows.
func ReadPseudoQueries(path string, ids IDs) (PseudoQueries, error) {
	file := PseudoQueries{ByDoc: make([][]string, ids.Len())}
	var table pseudoTable
	matched, stranger := false, ""
	err := textfile.Lines(path, func(_ int, line string) error {
		read := table.row
		if strings.HasPrefix(strings.TrimSpace(line), "{") || table.settled && table.separator == 0 {
			read = pseudoObject
		}
		id, queries, err := read(line)
		if err != nil || id == "" {
			return err
		}
		doc, found := ids.Find(id)
		if !found {
			file.Unknown, stranger = file.Unknown+1, id
			return nil
		}
		table.settled = true
		for _, query := range queries {
			query = strings.TrimSpace(query)
			if query != "" {
				file.ByDoc[doc], matched = append(file.ByDoc[doc], query), true
			}
		}
		return nil
	})
	switch {
	case err != nil || matched:
	case stranger != "":
		err = fmt.Errorf("%s has no query for any document of the corpus: its ids look like %.40q, and the corpus's like %.40q; %s", path, stranger, ids.ID(0), pseudoShape)
	default:
		err = fmt.Errorf("%s has no queries; %s", path, pseudoShape)
	}
	return file, err
}

func pseudoObject(line string) (id string, queries []string, err error) {
	o, err := parseObject(line)
	if err != nil {
		return "", nil, err
	}
	id, found := o.id(documentNames...)
	if !found {
		return "", nil, errors.New("no field holds the document's id; " + pseudoShape)
	}
	value, one := o.field(queryNames...), ""
	if value == nil && slices.ContainsFunc(queryNames, func(name string) bool { return o[name] != nil }) {
		return id, nil, nil // null, as a data frame writes an empty cell
	}
	if json.Unmarshal(value, &one) == nil {
		return id, []string{one}, nil
	}
	if json.Unmarshal(value, &queries) != nil {
		return "", nil, errors.New("no field holds a query or a list of them; " + pseudoShape)
	}
	return id, queries, nil
}

// A pseudoTable takes its shape from its header, or else from its first row for a known document.
type pseudoTable struct {
	settled   bool
	separator rune
	header    []string
	id        int
	queries   []int
}

// row gives no id for a title, a header or an empty row.
func (t *pseudoTable) row(line string) (id string, queries []string, err error) {
	if !t.settled {
		t.separator = separatorOf(line)
	}
	row := cells(line, t.separator)
	switch {
	case len(row) == 0 || slices.Equal(row, t.header) || !t.settled && (len(row) == 1 || t.adopt(row)):
		return "", nil, nil
	case !strings.ContainsRune(line, t.separator):
		return "", nil, fmt.Errorf("no %q after a document's id in %.40q; keep each row on one line", t.separator, line)
	case t.header == nil && (t.separator == '\t' || len(row) <= 2):
		return row[0], row[1:], nil
	case len(row) > len(t.header):
		return "", nil, fmt.Errorf("%d cells, where %d were expected; keep each row on one line, and put quotes round a query that holds %q", len(row), max(2, len(t.header)), t.separator)
	}
	row = append(row, make([]string, len(t.header)-len(row))...)
	for _, column := range t.queries {
		queries = append(queries, row[column])
	}
	return row[t.id], queries, nil
}

// adopt takes a row as the header if it names an id and queries, as in "doc_id, query_1, query_2".
func (t *pseudoTable) adopt(row []string) bool {
	names := make([]string, len(row))
	var queries []int
	for column, cell := range row {
		names[column] = plainName(cell)
		if slices.Contains(queryNames, names[column]) {
			queries = append(queries, column)
		}
	}
	if len(row) == 2 && names[1] == "text" {
		queries = []int{1}
	}
	for _, name := range documentNames {
		if id := slices.Index(names, name); id >= 0 && len(queries) > 0 {
			t.settled, t.header, t.id, t.queries = true, row, id, queries
			return true
		}
	}
	return false
}
