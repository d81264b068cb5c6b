// Package labels reads a user's file of qid<TAB>label, by which a split is cut into slices.
package labels

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ddro/internal/tabular"
)

// Max is the most distinct labels that a file may have.
const Max = 200

// A Label is a name, and the ids of the queries that have it.
type Label struct {
	Name    string
	Queries map[string]bool
}

// A header names its two columns with these words.
var (
	idNames    = []string{"qid", "queryid", "questionid", "topicid", "_id", "id", "query"}
	labelNames = []string{"label", "slice", "category", "type", "tag", "group"}
)

// Read returns a file's labels in alphabetical order. Labels that differ only in letter case or spacing are one,
// and a query may have several, each in a row of its own. Rows whose id is not known are counted and left out.
func Read(path string, known func(id string) bool) (labels []Label, unknown int, err error) {
	isRow := func(row tabular.Row) bool { return len(row.Cells) >= 2 && known(tabular.WholeNumber(row.Cell(0))) }
	format := tabular.Format{
		IsHeader: func(row tabular.Row) bool {
			return tabular.Find(row.Cells, idNames...) >= 0 && tabular.Find(row.Cells, labelNames...) >= 0
		},
		IsData: func(_, above tabular.Row) bool { return isRow(above) },
		Start: func(rows []tabular.Row) (int, bool, error) {
			if slices.ContainsFunc(rows, isRow) {
				return tabular.BelowTitles(rows), false, nil
			}
			return 0, false, errors.New("its first rows are not qid<TAB>label, with the ids of this collection's judged queries")
		},
	}
	_, err = tabular.Read(path, format, func(row tabular.Row) error {
		id, name := row.Cell(0), row.Cell(1)
		if row.Names != nil {
			id, name = row.Get(idNames...), row.Get(labelNames...)
		} else if len(row.Cells) > 2 && isRow(row) {
			return fmt.Errorf("%d columns, where there should be qid and label: give each of a query's labels a row, or name the columns in a header", len(row.Cells))
		}
		id, name = tabular.WholeNumber(id), strings.Join(strings.Fields(name), " ")
		if !known(id) {
			unknown++
			return nil
		}
		if name == "" {
			return nil
		}
		at, found := slices.BinarySearchFunc(labels, strings.ToLower(name), func(l Label, wanted string) int {
			return strings.Compare(strings.ToLower(l.Name), wanted)
		})
		if !found && len(labels) == Max {
			return fmt.Errorf("there are more than %d different labels; is this column the query's text?", Max)
		}
		if !found {
			labels = slices.Insert(labels, at, Label{name, map[string]bool{}})
		}
		labels[at].Queries[id] = true
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	if len(labels) == 0 {
		return nil, 0, fmt.Errorf("%s gives no label to any of this collection's judged queries: its rows should be qid<TAB>label", path)
	}
	return labels, unknown, nil
}
