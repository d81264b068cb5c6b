package interchange

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ddro/engine/text"
	"ddro/internal/textfile"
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
	err := textfile.Lines(path, func(_ int, line string) error {
		query, err := parseTestQuery(line)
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

func parseTestQuery(line string) (query TestQuery, err error) {
	o, err := parseObject(line)
	if err != nil {
		return query, err
	}
	query.Input, err = parseTokens(o.field("inputids"))
	if err != nil {
		return query, fmt.Errorf("input_ids: %w", err)
	}
	if len(query.Input) == 0 {
		return query, errors.New("input_ids is absent or empty")
	}
	id, found := o.id("queryid")
	query.Doc = bare(id)
	if !found || query.Doc == "" {
		return query, errors.New("query_id is absent or empty")
	}
	query.Docid, err = parseTokens(o.field("docid"))
	if err != nil {
		return query, fmt.Errorf("doc_id: %w", err)
	}
	return query, nil
}

// parseTokens reads a JSON list of numbers or a string of them, and drops the padding at its end.
func parseTokens(list []byte) (tokens []int32, err error) {
	for field := range strings.FieldsFuncSeq(strings.Trim(string(list), `"[] `), func(r rune) bool { return r == ',' || r == ' ' || r == '\t' }) {
		token, err := strconv.ParseUint(strings.TrimSuffix(strings.Trim(field, `"`), ".0"), 10, 31)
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
