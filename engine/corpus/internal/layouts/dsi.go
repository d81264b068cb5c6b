package layouts

import (
	"errors"
	"regexp"
	"strings"

	"ddro/internal/tabular"
)

var dsiPrefix = regexp.MustCompile(`(?i)^(?:(document|passage)|question|query):`)

func isDSI(s sample) bool {
	first := s.first()
	return tabular.Find(first.Names, "textid") >= 0 && dsiPrefix.MatchString(first.Get("text"))
}

func isDSIHeader(row tabular.Row) bool {
	return tabular.Find(row.Cells, "textid") >= 0 && tabular.Find(row.Cells, "text") >= 0
}

// readDSI reads the rows of DSI and DSI-QG, in which text_id is a document's id, and the text is that
// document or a question that it answers.
func readDSI(r *reading) error {
	return r.rows("DSI's documents and questions", tabular.Format{IsHeader: isDSIHeader}, func(row tabular.Row) error {
		id, text := row.Get("textid"), row.Get("text")
		prefix := dsiPrefix.FindStringSubmatch(text)
		if id == "" || prefix == nil {
			return errors.New(`a row needs a text_id, and a text that begins with "document:" or "question:"`)
		}
		text = strings.TrimSpace(text[len(prefix[0]):])
		if isDocument := prefix[1] != ""; isDocument {
			return r.document(Document{ID: id, Text: text, Line: row.Line})
		}
		return r.query(Query{ID: idOfText("q", text), Text: text, Line: row.Line, Grades: map[string]int{id: 1}})
	})
}
