package layouts

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ddro/internal/tabular"
)

// A schema lists the names under which each field is known, the preferred one first, as
// tabular.PlainName spells them.
type schema struct {
	noun                 string
	id, title, url, text []string
	named                Columns // what the user says, in place of those names
}

var (
	documentSchema = schema{
		noun:  "document",
		id:    []string{"_id", "docid", "documentid", "corpusid", "id", "docno", "pid", "passageid"},
		title: []string{"title", "headline", "heading", "name"},
		url:   []string{"url", "uri", "link"},
		text:  []string{"text", "body", "contents", "content", "passage", "document", "abstract", "description", "pagecontent"},
	}
	querySchema = schema{
		noun: "query",
		id:   []string{"_id", "queryid", "qid", "id", "questionid", "topicid", "number"},
		text: []string{"text", "query", "question", "querytext", "contents", "title"},
	}
)

func (r *reading) schema() schema {
	if r.onDocument == nil {
		return querySchema
	}
	return documentSchema.with(r.Columns)
}

func (s schema) with(named Columns) schema {
	s.named = named
	return s
}

// places holds the position of each field among a row's cells, or -1.
type places struct{ id, title, url, text int }

func (p places) has(i int) bool { return i == p.id || i == p.title || i == p.url || i == p.text }

func (s schema) match(names []string) places {
	p := places{column(names, s.named.ID, s.id), column(names, s.named.Title, s.title), column(names, s.named.URL, s.url), column(names, s.named.Text, s.text)}
	if p.id >= 0 && s.named == (Columns{}) && p.text >= 0 && tabular.PlainName(names[p.text]) == "passage" && tabular.PlainName(names[p.id]) == "docid" {
		p.id = tabular.Find(names, "pid", "passageid", "docid") // In MS MARCO v2, docid is the page that the passage is from.
	}
	return p
}

// column returns the place of the column that the user named, or else of one with a usual name.
func column(names []string, named string, usual []string) int {
	if named == "" {
		return tabular.Find(names, usual...)
	}
	if number, err := strconv.Atoi(named); err == nil && number >= 1 {
		return number - 1
	}
	return tabular.Find(names, tabular.PlainName(named))
}

func isNumbered(named string) bool {
	_, err := strconv.Atoi(named)
	return err == nil
}

// isHeader holds for a row that names an id and a text, or the text that the user named.
func (s schema) isHeader(row tabular.Row) bool {
	if isNumbered(s.named.Text) {
		return false
	}
	p := s.match(row.Cells)
	return p.text >= 0 && (p.id >= 0 && !isNumbered(s.named.ID) || s.named.Text != "" && len(row.Cells) > 1)
}

// check refuses a column that the user named and the table lacks.
func (s schema) check(names []string, p places) error {
	for _, field := range []struct {
		setting, named string
		place          int
	}{{"id", s.named.ID, p.id}, {"title", s.named.Title, p.title}, {"url", s.named.URL, p.url}, {"text", s.named.Text, p.text}} {
		if field.named != "" && (field.place < 0 || field.place >= len(names)) {
			return fmt.Errorf("data.%s_column is %q, but the columns are %.40q", field.setting, field.named, firstFew(names))
		}
	}
	return nil
}

// noText says how to name the column of texts, with that of the longest unread cell as the example.
func (s schema) noText(names, cells []string) error {
	advice := "call it " + oneOf(s.text)
	if s.noun == documentSchema.noun && len(names) > 0 {
		example, longest, known := "NAME", 0, s.match(names)
		for i, cell := range cells[:min(len(cells), len(names))] {
			if len(cell) >= longest && cell != "" && !known.has(i) && plainHeading.MatchString(names[i]) {
				example, longest = names[i], len(cell)
			}
		}
		advice = fmt.Sprintf("name it, as in --set data.text_column=%.40s, or %s", example, advice)
	}
	return fmt.Errorf("no field holds the text, among %.40q; %s", firstFew(names), advice)
}

// plainHeading needs no quotes in a shell.
var plainHeading = regexp.MustCompile(`^[\pL\pN_-]+$`)

// isIndex reports whether a first column has the heading that pandas or R gives the rows' labels.
func isIndex(name string) bool {
	return slices.Contains([]string{"", "unnamed0", "index"}, tabular.PlainName(name))
}

func firstFew(names []string) []string { return names[:min(len(names), 10)] }

func oneOf(names []string) string { return strings.Join(names[:3], ", ") + " or " + names[3] }
