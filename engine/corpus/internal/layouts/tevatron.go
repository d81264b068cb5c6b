package layouts

import (
	"cmp"
	"errors"
	"slices"

	"ddro/internal/tabular"
)

// A list holds passages, as objects or as texts, or else only their ids.
type passageList struct {
	names []string
	ofIDs bool
	grade int
	// A lone value under these names is not of this layout, but a pair's.
	listsOnly bool
}

var passageLists = []passageList{
	{names: []string{"positivepassages", "positivectxs", "pos", "positives"}, grade: 1},
	{names: []string{"positive"}, listsOnly: true, grade: 1},
	{names: []string{"positivedocumentids", "positiveids", "relevantdocs", "relevantids", "relevantdocids", "goldids", "answerpids"}, ofIDs: true, grade: 1},
	{names: []string{"docids", "docid"}, ofIDs: true, listsOnly: true, grade: 1},
	{names: []string{"hardnegativectxs"}},
	{names: []string{"negativepassages", "negativectxs", "neg", "negatives", "negative"}},
	{names: []string{"negativedocumentids", "negativeids"}, ofIDs: true},
}

func isTevatron(s sample) bool {
	first := s.first()
	hasPositives := slices.ContainsFunc(passageLists, func(l passageList) bool { return l.grade > 0 && l.isIn(first) })
	return hasPositives && tabular.Find(first.Names, questionNames...) >= 0
}

func (l passageList) isIn(row tabular.Row) bool {
	at := tabular.Find(row.Names, l.names...)
	_, isList := row.Member(at).([]any)
	return isList || at >= 0 && !l.listsOnly && row.Value != nil
}

// readTevatron reads a query a record, with lists of positive and negative passages: the training
// files of Tevatron, DPR and FlagEmbedding, or queries with lists of their documents' ids.
func readTevatron(r *reading) error {
	return r.rows("queries with positive and negative passages", tabular.Format{}, func(row tabular.Row) error {
		text := row.Get(questionNames...)
		if tabular.Find(row.Names, questionNames...) < 0 {
			return errors.New(`the record has no "query" or "question"`)
		}
		query := Query{ID: cmp.Or(row.Get(questionIDNames...), row.Get("_id", "id"), idOfText("q", text)), Text: text, Line: row.Line, Grades: map[string]int{}}
		for _, list := range passageLists {
			if !list.isIn(row) {
				continue
			}
			for _, item := range items(row, list.names...) {
				document := list.document(item)
				if list.grade > 0 {
					query.Grades[document.ID] = list.grade
				} else {
					query.Negatives = append(query.Negatives, document.ID)
				}
				if document.Title == "" && document.Text == "" {
					continue
				}
				if err := r.document(document); err != nil {
					return err
				}
			}
		}
		return r.query(query)
	})
}

func (l passageList) document(item tabular.Row) Document {
	_, isText := item.Value.(string)
	switch {
	case item.Names != nil:
		d := Document{Title: item.Get("title"), URL: item.Get("url"), Text: item.Get("text"), Line: item.Line}
		d.ID = cmp.Or(item.Get("docid", "passageid", "psgid", "_id", "id"), idOfText("d", d.Title, d.Text))
		return d
	case l.ofIDs || !isText:
		return Document{ID: item.Cell(0)}
	}
	return Document{ID: idOfText("d", "", item.Cell(0)), Text: item.Cell(0), Line: item.Line}
}
