package columns

import (
	"slices"
	"strings"

	"ddro/internal/tabular"
)

var (
	queryHeaders = []string{"queryid", "qid", "topicid", "questionid", "queryno", "query", "topic", "question"}
	docHeaders   = []string{"corpusid", "docid", "documentid", "docno", "did", "pid", "passageid", "doc", "document", "passage"}
)

func (k Kind) headerNames() string { return "query-id, corpus-id and " + k.Columns[0].Headers[0] }

func (k Kind) isHeader(row tabular.Row) bool {
	words := strings.Fields(row.Text)
	return k.named(row.Cells) != nil && (!isTREC(words) || !tabular.HasDigit(words[3]))
}

func namesAnID(row tabular.Row) bool {
	return tabular.Find(row.Names, queryHeaders...) >= 0 || tabular.Find(row.Names, docHeaders...) >= 0
}

// named returns the layout that a header or an object's keys describe, or nil.
func (k Kind) named(header []string) *layout {
	l := &layout{kind: k, header: header, query: tabular.Find(header, queryHeaders...)}
	l.Width, l.Doc, l.Rank = len(header), tabular.Find(header, docHeaders...), tabular.Find(header, Rank.Headers...)
	if l.query < 0 || l.Doc < 0 {
		return nil
	}
	for _, column := range k.Columns {
		l.Column, l.Value = column, tabular.Find(header, column.Headers...)
		if l.Value >= 0 {
			return l
		}
	}
	if len(header) == 2 && slices.ContainsFunc(k.Forms, func(form Form) bool { return form.Value == None }) {
		return l
	}
	return nil
}

// contradicts tells whether a row is a header, known only in part, that puts a
// column where this layout has another.
func (l *layout) contradicts(row tabular.Row) bool {
	cells := l.cells(row)
	if len(cells) != l.Width || row.Separator == ' ' {
		return false
	}
	misplaced := func(names []string, place int) bool {
		at := tabular.Find(cells, names...)
		return at >= 0 && at != place
	}
	return misplaced(queryHeaders, l.query) || misplaced(docHeaders, l.Doc) ||
		slices.ContainsFunc(l.kind.Columns, func(column *Column) bool { return misplaced(column.Headers, l.Value) })
}
