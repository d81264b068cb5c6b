package layouts

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"ddro/internal/tabular"
)

var opensSQuAD = regexp.MustCompile(`(?s)^\s*\{[^{]*"data"\s*:\s*\[\s*\{[^{]*"paragraphs"\s*:`)

func isSQuAD(s sample) bool {
	if opensSQuAD.MatchString(s.head) {
		return true
	}
	paragraphs := items(s.first(), "paragraphs") // as with an article a line
	return len(paragraphs) > 0 && tabular.Find(paragraphs[0].Names, "qas") >= 0
}

// readSQuAD makes a document of each paragraph, under its article's title. A question that its
// paragraph does not answer, as in SQuAD 2.0, is left out.
func readSQuAD(r *reading) error {
	var format tabular.Format
	if opensSQuAD.MatchString(newSample(r.path, r.Options).head) {
		format.Under = "data"
	}
	return r.rows("SQuAD's articles", format, func(article tabular.Row) error {
		title := strings.ReplaceAll(article.Get("title"), "_", " ")
		for _, paragraph := range items(article, "paragraphs") {
			document := Document{Title: title, Text: paragraph.Get("context"), Line: article.Line}
			if tabular.Find(paragraph.Names, "context") < 0 {
				return errors.New(`a paragraph has no "context"`)
			}
			document.ID = idOfText("d", document.Title, document.Text)
			if err := r.document(document); err != nil {
				return err
			}
			for _, qa := range items(paragraph, "qas") {
				if isImpossible(qa) {
					continue
				}
				text := qa.Get("question")
				query := Query{ID: cmp.Or(qa.Get("id"), idOfText("q", text)), Text: text, Line: article.Line, Grades: map[string]int{document.ID: 1}}
				if err := r.query(query); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// isImpossible holds for a question of SQuAD 2.0 that has no answer. Hugging Face drops the flag, and
// leaves its list of answers empty.
func isImpossible(question tabular.Row) bool {
	if flag, isFlagged := tabular.Truth(question.Member(tabular.Find(question.Names, "isimpossible"))); isFlagged {
		return flag
	}
	answers := items(question, "answers")
	return len(answers) == 1 && tabular.Find(answers[0].Names, "answerstart") >= 0 && len(items(answers[0], "text")) == 0
}

// items returns as rows the list under the first of the names that a row has. Any other value is a list of one.
func items(row tabular.Row, names ...string) []tabular.Row {
	member := row.Member(tabular.Find(row.Names, names...))
	list, isList := member.([]any)
	if !isList && member != nil {
		list = []any{member}
	}
	rows := make([]tabular.Row, len(list))
	for i, item := range list {
		rows[i] = tabular.ValueRow(row.Line, item)
	}
	return rows
}
