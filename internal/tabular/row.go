package tabular

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Row is a row of a table, or a value of JSON or Parquet.
type Row struct {
	Line  int      // in a workbook or Parquet, the row's number
	Names []string // the header or an object's keys; nil if there are none
	// Cells are without space around them, and without the empty ones that end the row.
	// Where an object's member is no text, number or list of texts, its cell is empty.
	Cells []string
	Width int // the number of cells, empty ones included

	Value     any    // JSON and Parquet: the whole value, with objects as map[string]any
	Key       string // JSON: the name under which the value stands, where rows are filed by id
	Text      string // delimited text: the row as written
	Separator rune   // delimited text: 0 where a line is one cell. A workbook's rows count as tab-separated.
}

// Cell returns cell i, or "" if there is none.
func (r Row) Cell(i int) string {
	if i < 0 || i >= len(r.Cells) {
		return ""
	}
	return r.Cells[i]
}

// Member returns an object's member i, or else cell i. It is nil if there is none.
func (r Row) Member(i int) any {
	if object, isObject := r.Value.(map[string]any); isObject && i >= 0 && i < len(r.Names) {
		return object[r.Names[i]]
	}
	if cell := r.Cell(i); cell != "" {
		return cell
	}
	return nil
}

// Get returns the cell under the first of the wanted names that the row has. See Find.
func (r Row) Get(wanted ...string) string { return r.Cell(Find(r.Names, wanted...)) }

// Find returns the place among names of the first wanted name that is there, or -1. Letter case
// and punctuation are ignored, so wanted names are written as PlainName gives them.
func Find(names []string, wanted ...string) int {
	at, best := -1, len(wanted)
	for i, name := range names {
		if preference := slices.Index(wanted[:best], PlainName(name)); preference >= 0 {
			at, best = i, preference
		}
	}
	return at
}

// PlainName returns a name's letters and digits, in lower case. BEIR's _id keeps its underscore,
// since a record may have an id too.
func PlainName(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	if name == "_id" {
		return name
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, name)
}

// ValueRow makes a row of a value of JSON or Parquet. An array's items are its cells.
func ValueRow(line int, value any) Row {
	row := Row{Line: line, Value: value}
	members := []any{value}
	switch value := value.(type) {
	case []any:
		members = value
	case map[string]any:
		row.Names, members = slices.Sorted(maps.Keys(value)), make([]any, len(value))
		for i, name := range row.Names {
			members[i] = value[name]
		}
	}
	cells := make([]string, len(members))
	for i, member := range members {
		cells[i], _ = Text(member)
	}
	return row.with(cells)
}

func (r Row) with(cells []string) Row {
	r.Width = len(cells)
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	r.Cells = cells
	return r
}

// Text spells a value of JSON or Parquet. A number keeps its digits, so that a long id survives,
// but not the ".0" that data frames add. A list of sentences is joined by spaces.
func Text(value any) (text string, ok bool) {
	switch value := value.(type) {
	case nil:
		return "", true
	case string:
		return value, true
	case json.Number:
		return WholeNumber(string(value)), true
	case int32, int64, uint32, uint64:
		return fmt.Sprint(value), true
	case float32:
		return Text(float64(value))
	case float64:
		return strings.TrimPrefix(strconv.FormatFloat(value, 'f', -1, 64), "NaN"), true
	case []any:
		sentences := make([]string, len(value))
		for i, item := range value {
			sentence, isText := item.(string)
			if !isText {
				return "", false
			}
			sentences[i] = strings.TrimSpace(sentence)
		}
		return strings.Join(sentences, " "), true
	}
	return "", false
}

var zeroFraction = regexp.MustCompile(`^-?\d+\.0+$`)

// WholeNumber turns 101.0 into 101, and leaves any other text as it is.
func WholeNumber(text string) string {
	if whole, _, found := strings.Cut(text, "."); found && zeroFraction.MatchString(text) {
		return whole
	}
	return text
}

// Truth reads true and false as JSON, Python and spreadsheets write them, or yes and no.
func Truth(value any) (truth, ok bool) {
	word, _ := value.(string)
	switch strings.ToLower(word) {
	case "true", "yes":
		return true, true
	case "false", "no":
		return false, true
	}
	truth, ok = value.(bool)
	return truth, ok
}

// HasDigit reports whether text has a digit, as most ids do and few headings.
func HasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }
