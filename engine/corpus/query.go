package corpus

import (
	"maps"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Judgment is the grade of one document, by its number in the corpus. A grade of 1 or more is relevant.
type Judgment struct {
	Doc   int
	Grade int
}

// Query is a question with its judgments.
type Query struct {
	ID, Text  string
	Judgments []Judgment
}

// Grade returns the document's grade, which is 0 if it was not judged.
func (q Query) Grade(doc int) int {
	for _, judgment := range q.Judgments {
		if judgment.Doc == doc {
			return judgment.Grade
		}
	}
	return 0
}

// Best returns the relevant documents that have the query's top grade.
func (q Query) Best() []int {
	var best []int
	top := 1
	for _, judgment := range q.Judgments {
		if judgment.Grade > top {
			top, best = judgment.Grade, best[:0]
		}
		if judgment.Grade == top {
			best = append(best, judgment.Doc)
		}
	}
	return best
}

// fold gives the same for texts that differ only in letter case, runs of spaces and Unicode form.
func fold(text string) string {
	return strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(text))), " ")
}

func lowerWithoutSpaces(r rune) rune {
	if unicode.IsSpace(r) {
		return -1
	}
	return unicode.ToLower(r)
}

// origin says where a split's queries come from.
type origin int

const (
	givenByFiles origin = iota
	drawnFromTrain
	sampledFromText
)

type split struct {
	Origin  origin
	Queries []Query
	// Missing holds the grades of documents that the corpus lacks, by query id and document id.
	Missing map[string]map[string]int
}

// grades returns all of a query's judgments, by document id.
func (c *Corpus) grades(s split, query Query) map[string]int {
	grades := make(map[string]int, len(query.Judgments))
	for _, judgment := range query.Judgments {
		grades[c.ID(judgment.Doc)] = judgment.Grade
	}
	maps.Copy(grades, s.Missing[query.ID])
	return grades
}
