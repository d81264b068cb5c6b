package interchange

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ddro/engine/text"
	"ddro/internal/tabular"
)

const (
	maxInput  = 2048
	testShape = `a row looks like {"input_ids": [125, 19, 1], "query_id": "[d108472]", "doc_id": "594,858,1"}`
)

// A TestQuery is one row of a test set in the authors' layout.
type TestQuery struct {
	Input []int32 // input_ids, without padding
	Doc   string  // query_id, which is in fact the relevant document's id
	Docid []int32 // doc_id, without padding; it may be absent
}

// ReadTestSet refuses a token that a model with this vocabulary lacks.
func ReadTestSet(path string, vocabulary int) ([]TestQuery, error) {
	var queries []TestQuery
	notJSON := func([]tabular.Row) (int, bool, error) { return 0, false, errors.New("not a JSON object; " + testShape) }
	_, err := tabular.Read(path, tabular.Format{Start: notJSON}, func(row tabular.Row) error {
		query, err := parseTestQuery(row)
		if err != nil {
			return fmt.Errorf("%w; %s", err, testShape)
		}
		if len(query.Input) > maxInput {
			return fmt.Errorf("input_ids has %d tokens, and the limit is %d", len(query.Input), maxInput)
		}
		if token := slices.Max(query.Input); int(token) >= vocabulary {
			return fmt.Errorf("input_ids has token %d, but the model's vocabulary has only %d tokens: use the test set that was made for this checkpoint", token, vocabulary)
		}
		queries = append(queries, query)
		return nil
	})
	if err == nil && len(queries) == 0 {
		err = fmt.Errorf("%s has no queries; %s", path, testShape)
	}
	return queries, err
}

func parseTestQuery(row tabular.Row) (query TestQuery, err error) {
	query.Input, err = parseTokens(row, "inputids")
	if err != nil {
		return query, fmt.Errorf("input_ids: %w", err)
	}
	if len(query.Input) == 0 {
		return query, errors.New("input_ids is absent or empty")
	}
	query.Doc = bare(row.Get("queryid"))
	if query.Doc == "" {
		return query, errors.New("query_id is absent or empty")
	}
	query.Docid, err = parseTokens(row, "docid")
	if err != nil {
		return query, fmt.Errorf("doc_id: %w", err)
	}
	return query, nil
}

// parseTokens reads a field that is a list of numbers or a string of them, and drops the padding at its end.
func parseTokens(row tabular.Row, name string) (tokens []int32, err error) {
	list := row.Member(tabular.Find(row.Names, name))
	if list == nil {
		return nil, nil
	}
	for field := range strings.FieldsFuncSeq(fmt.Sprint(list), func(r rune) bool { return strings.ContainsRune("[], \t", r) }) {
		token, err := strconv.ParseUint(tabular.WholeNumber(field), 10, 31)
		if err != nil {
			return nil, fmt.Errorf("%.20q is not a token id", field)
		}
		tokens = append(tokens, int32(token))
	}
	for len(tokens) > 0 && tokens[len(tokens)-1] == text.Pad {
		tokens = tokens[:len(tokens)-1]
	}
	return tokens, nil
}
