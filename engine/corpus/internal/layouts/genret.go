package layouts

import (
	"encoding/json"
	"errors"
	"strings"

	"ddro/internal/tabular"
)

func isGenRet(s sample) bool {
	_, ok := genRetQuery(s.first())
	return ok
}

// readGenRet reads the queries of GenRet's NQ320K. Its corpus is a plain list of texts.
func readGenRet(r *reading) error {
	return r.rows("GenRet's queries", tabular.Format{}, func(row tabular.Row) error {
		query, ok := genRetQuery(row)
		if !ok {
			return errors.New(`a row should be a query and its document's place in the corpus, such as ["who wrote it", 7]`)
		}
		return r.query(query)
	})
}

// genRetQuery reads ["query", 7] or ["query", [7, 9]].
func genRetQuery(row tabular.Row) (query Query, ok bool) {
	pair, _ := row.Value.([]any)
	if len(pair) != 2 {
		return query, false
	}
	text, isText := pair[0].(string)
	text = strings.TrimSpace(text)
	query = Query{ID: idOfText("q", text), Text: text, Line: row.Line, Grades: map[string]int{}}
	places, isList := pair[1].([]any)
	if !isList {
		places = pair[1:]
	}
	for _, place := range places {
		number, isNumber := place.(json.Number)
		if !isNumber {
			return query, false
		}
		query.Grades[tabular.WholeNumber(number.String())] = 1
	}
	return query, isText
}
