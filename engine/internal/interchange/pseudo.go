package interchange

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ddro/internal/tabular"
)

var (
	documentNames = []string{"docid", "documentid", "corpusid", "doc", "_id", "id", "pid", "docno"}
	queryNames    = []string{"queries", "predictedqueries", "generatedqueries", "pseudoqueries", "pseudoquery", "query", "question"}
)

const pseudoShape = `a row is id<TAB>query, or {"id": "d1", "queries": ["…"]}`

// PseudoQueries is a file's queries for each document.
type PseudoQueries struct {
	ByDoc   [][]string
	Unknown int // rows for documents that the corpus lacks
}

// ReadPseudoQueries reads rows of a document's id and its queries. A document may have several rows.
func ReadPseudoQueries(path string, ids IDs) (PseudoQueries, error) {
	file := PseudoQueries{ByDoc: make([][]string, ids.Len())}
	matched, unknownID := false, ""
	format := tabular.Format{IsHeader: isPseudoHeader, Start: tabular.StartAtID}
	_, err := tabular.Read(path, format, func(row tabular.Row) error {
		id, queries, err := pseudoRow(row)
		if err != nil {
			return err
		}
		doc, found := ids.Find(id)
		if !found {
			file.Unknown, unknownID = file.Unknown+1, id
			return nil
		}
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
	case unknownID != "":
		err = fmt.Errorf("%s has no query for any document of the corpus: its ids look like %.40q, and the corpus's like %.40q; %s", path, unknownID, ids.ID(0), pseudoShape)
	default:
		err = fmt.Errorf("%s has no queries; %s", path, pseudoShape)
	}
	return file, err
}

func isPseudoHeader(row tabular.Row) bool {
	return tabular.Find(row.Cells, documentNames...) >= 0 && len(queryColumns(row.Cells)) > 0
}

// queryColumns returns the places of names such as query, or query_1 and query_2.
func queryColumns(header []string) (columns []int) {
	for i, name := range header {
		name = strings.TrimRight(tabular.PlainName(name), "0123456789")
		if slices.Contains(queryNames, name) || name == "text" && i == 1 && len(header) == 2 {
			columns = append(columns, i)
		}
	}
	return columns
}

func pseudoRow(row tabular.Row) (id string, queries []string, err error) {
	switch {
	case row.Value != nil:
		return pseudoObject(row)
	case row.Width == 1 && row.Separator != 0:
		return "", nil, fmt.Errorf("no %q after a document's id in %.40q; keep each row on one line", row.Separator, row.Text)
	case row.Names == nil && (row.Separator == '\t' || len(row.Cells) <= 2):
		return row.Cells[0], row.Cells[1:], nil
	case len(row.Cells) > len(row.Names):
		return "", nil, fmt.Errorf("%d cells, where %d were expected; keep each row on one line, and put quotes round a query that holds %q",
			len(row.Cells), max(2, len(row.Names)), row.Separator)
	}
	for _, column := range queryColumns(row.Names) {
		queries = append(queries, row.Cell(column))
	}
	return row.Get(documentNames...), queries, nil
}

func pseudoObject(row tabular.Row) (id string, queries []string, err error) {
	id = row.Get(documentNames...)
	if id == "" {
		return "", nil, errors.New("no field holds the document's id; " + pseudoShape)
	}
	errNoQuery := errors.New("no field holds a query or a list of them; " + pseudoShape)
	if tabular.Find(row.Names, queryNames...) < 0 {
		return "", nil, errNoQuery
	}
	var value any // stays nil for null, as a data frame writes an empty cell
	for _, name := range queryNames {
		if value == nil {
			value = row.Member(tabular.Find(row.Names, name))
		}
	}
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		query, isText := tabular.Text(item)
		if !isText {
			return "", nil, errNoQuery
		}
		queries = append(queries, query)
	}
	return id, queries, nil
}
