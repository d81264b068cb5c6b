package layouts

import (
	"cmp"
	"errors"

	"ddro/internal/tabular"
)

func isMARCO(s sample) bool {
	passages := items(s.first(), "passages")
	return len(passages) > 0 && tabular.Find(passages[0].Names, "isselected") >= 0
}

// readMARCO reads MS MARCO's questions, each with the passages that were shown for it. Those that
// were selected are relevant.
func readMARCO(r *reading) error {
	return r.rows("MS MARCO's questions with their passages", tabular.Format{}, func(row tabular.Row) error {
		text := row.Get("query")
		query := Query{ID: cmp.Or(row.Get("queryid"), idOfText("q", text)), Text: text, Line: row.Line, Grades: map[string]int{}}
		// Microsoft has a list of passages, and Hugging Face one object with a list for each field.
		for _, group := range items(row, "passages") {
			texts, urls, selected := items(group, "passagetext"), items(group, "url"), items(group, "isselected")
			if len(urls) != len(texts) || len(selected) != len(texts) {
				return errors.New(`each passage needs a "passage_text", a "url" and an "is_selected"`)
			}
			for i := range texts {
				document := Document{ID: idOfText("d", "", texts[i].Cell(0)), URL: urls[i].Cell(0), Text: texts[i].Cell(0), Line: row.Line}
				if selected[i].Cell(0) == "1" {
					query.Grades[document.ID] = 1
				} else {
					query.Negatives = append(query.Negatives, document.ID)
				}
				if err := r.document(document); err != nil {
					return err
				}
			}
		}
		return r.query(query)
	})
}
