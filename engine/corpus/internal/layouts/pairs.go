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
	gradeNames      = []string{"label", "relevance", "rel", "grade", "relevant", "isrelevant", "isselected"}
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
	question, passage := pairColumns(names, named)
	return !isNumbered(named.Query) && question >= 0 && question != passage && (passage >= 0 || tabular.Find(names, passageIDNames...) >= 0)
}

// pairColumns also knows two pairs of headings that mean nothing apart.
func pairColumns(names []string, named Columns) (question, passage int) {
	question, passage = column(names, named.Query, questionNames), column(names, named.Text, passageNames)
	if question >= 0 || passage >= 0 || named.Query != "" || named.Text != "" {
		return question, passage
	}
	for _, pair := range [][2]string{{"questions", "answers"}, {"q", "a"}} {
		if q, a := tabular.Find(names, pair[0]), tabular.Find(names, pair[1]); q >= 0 && a >= 0 {
			return q, a
		}
	}
	return -1, -1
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
	question, passage := pairColumns(row.Names, r.Columns)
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
	grade, text := gradeOfPair(row), row.Cell(question)
	query := Query{ID: row.Get(questionIDNames...), Text: text, Line: row.Line, Grades: map[string]int{}}
	if query.ID == "" && isObject(row.Member(tabular.Find(row.Names, "answers"))) {
		query.ID = row.Get("id") // SQuAD's, on Hugging Face. Elsewhere it may number the rows of one query.
	}
	query.ID = cmp.Or(query.ID, idOfText("q", text))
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
	if text == "" || isImpossible(row) {
		return nil
	}
	return r.query(query)
}

// gradeOfPair is 1 unless a label or a score says otherwise. An FAQ's score may count votes, and says nothing.
func gradeOfPair(row tabular.Row) int {
	at := tabular.Find(row.Names, gradeNames...)
	if grade, err := strconv.Atoi(tabular.WholeNumber(row.Cell(at))); err == nil {
		return grade
	}
	truth, isTruth := tabular.Truth(row.Member(at))
	scoresZero := at < 0 && tabular.WholeNumber(row.Get("score")) == "0" && tabular.Find(row.Names, "answer", "answers") < 0
	if isTruth && !truth || scoresZero {
		return 0
	}
	return 1 // Any other label is something else, such as a category.
}

func isObject(value any) bool {
	_, is := value.(map[string]any)
	return is
}
