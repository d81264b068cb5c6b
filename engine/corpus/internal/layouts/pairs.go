package layouts

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"ddro/internal/tabular"
)

var (
	questionNames   = []string{"query", "question", "querytext", "anchor"}
	questionIDNames = []string{"queryid", "qid", "questionid"}
	passageNames    = slices.Concat([]string{"positive", "passage", "context"}, documentSchema.text, []string{"answer"})
	passageIDNames  = []string{"docid", "documentid", "corpusid", "docno", "pid", "passageid"}
	gradeNames      = []string{"label", "relevance", "rel", "grade"}
	negativeName    = regexp.MustCompile(`^(hard)?negative\d*$`)
)

// isPairs leaves a table that has a document's id and text to be read as documents, unless the user
// names its column of queries.
func isPairs(s sample) bool {
	first := s.first()
	if list, isList := first.Value.([]any); isList {
		return len(list) >= 2 && !slices.ContainsFunc(list, func(item any) bool { _, isText := item.(string); return !isText })
	}
	p := documentSchema.with(s.Columns).match(first.Names)
	return s.Columns.Query != "" || isPairsHeader(first.Names, s.Columns) && (p.id < 0 || p.text < 0)
}

func isPairsHeader(names []string, named Columns) bool {
	question, passage := column(names, named.Query, questionNames), column(names, named.Text, passageNames)
	return !isNumbered(named.Query) && question >= 0 && question != passage && (passage >= 0 || tabular.Find(names, passageIDNames...) >= 0)
}

// readPairs reads a question and its passage, or its passage's id, in each row: an FAQ, or the pairs and
// triplets of sentence-transformers. Rows with the same passage share a document.
func readPairs(r *reading) error {
	format := tabular.Format{
		IsHeader: func(row tabular.Row) bool { return isPairsHeader(row.Cells, r.Columns) },
		Start: func(rows []tabular.Row) (int, bool, error) {
			if !isNumbered(r.Columns.Query) || !isNumbered(r.Columns.Text) {
				return 0, false, errPairColumns
			}
			return tabular.BelowTitles(rows), false, nil
		},
	}
	return r.rows("questions with their passages", format, func(row tabular.Row) error {
		if list, isList := row.Value.([]any); isList {
			row.Names = []string{"query", "positive"}
			for len(row.Names) < len(list) {
				row.Names = append(row.Names, "negative")
			}
		}
		return r.pair(row)
	})
}

var errPairColumns = errors.New("cannot find the question and its passage; set data.query_column and data.text_column to their headings or, with no header, to their numbers")

func (r *reading) pair(row tabular.Row) error {
	question, passage := column(row.Names, r.Columns.Query, questionNames), column(row.Names, r.Columns.Text, passageNames)
	id := column(row.Names, r.Columns.ID, passageIDNames)
	if question < 0 || passage < 0 && id < 0 {
		return errPairColumns
	}
	if row.Names != nil && len(row.Cells) > len(row.Names) || row.Width <= max(question, passage) {
		return fmt.Errorf("expected %d cells but found %d; put quotes around any text that holds %q or a line break",
			max(len(row.Names), question+1, passage+1), row.Width, string(row.Separator))
	}
	if _, isText := tabular.Text(row.Member(passage)); !isText {
		return errPairColumns
	}
	p := documentSchema.with(r.Columns).match(row.Names)
	documents := []Document{{row.Cell(id), row.Cell(p.title), row.Cell(p.url), row.Cell(passage), row.Line}}
	for i, name := range row.Names {
		if negativeName.MatchString(tabular.PlainName(name)) && row.Cell(i) != "" {
			documents = append(documents, Document{Text: row.Cell(i), Line: row.Line})
		}
	}
	grade, err := strconv.Atoi(tabular.WholeNumber(cmp.Or(row.Get(gradeNames...), "1")))
	if err != nil {
		grade = 1 // The column holds something else, such as a category.
	}
	text := row.Cell(question)
	query := Query{ID: cmp.Or(row.Get(questionIDNames...), idOfText("q", text)), Text: text, Line: row.Line, Grades: map[string]int{}}
	for i, document := range documents {
		if document.ID == "" && document.Text == "" {
			continue // a question that awaits its answer
		}
		document.ID = cmp.Or(document.ID, idOfText("d", document.Title, document.Text))
		if i == 0 {
			query.Grades[document.ID] = grade
		}
		if i > 0 || grade < 1 {
			query.Negatives = append(query.Negatives, document.ID)
		}
		if document.Text == "" {
			continue
		}
		if err := r.document(document); err != nil {
			return err
		}
	}
	if text == "" {
		return nil
	}
	return r.query(query)
}
