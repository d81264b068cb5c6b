package interchange

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// separatorOf gives the first of a line's separators, a tab outranking the rest, or 0.
func separatorOf(line string) rune {
	if strings.Contains(line, "\t") {
		return '\t'
	}
	if at := strings.IndexAny(line, ",;|"); at >= 0 {
		return rune(line[at])
	}
	return 0
}

// cells cuts a row, and drops the empty cells that pad it. Quotes that are not CSV's are text.
func cells(line string, separator rune) []string {
	row := strings.Split(line, string(separator))
	if strings.Contains(line, `"`) && separator != 0 {
		parser := csv.NewReader(strings.NewReader(strings.TrimSpace(line)))
		parser.Comma, parser.TrimLeadingSpace = separator, separator != '\t'
		if quoted, err := parser.Read(); err == nil {
			row = quoted
		}
	}
	for i := range row {
		row[i] = strings.TrimSpace(row[i])
	}
	for len(row) > 0 && row[len(row)-1] == "" {
		row = row[:len(row)-1]
	}
	return row
}

// plainName spells a field's name in lower case, with nothing but its letters.
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// An object is one row of JSON Lines, by its fields' plain names.
type object map[string]json.RawMessage

func parseObject(line string) (object, error) {
	var fields object
	if err := json.Unmarshal([]byte(line), &fields); err != nil {
		return nil, fmt.Errorf("not one JSON object on one line (%w)", err)
	}
	o := object{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		o[plainName(name)] = fields[name]
	}
	return o, nil
}

// field gives the first of the names that the object has, or nil.
func (o object) field(names ...string) json.RawMessage {
	for _, name := range names {
		if value := o[name]; value != nil && string(value) != "null" {
			return value
		}
	}
	return nil
}

// id reads a string or a number.
func (o object) id(names ...string) (id string, found bool) {
	var number json.Number
	value := o.field(names...)
	if json.Unmarshal(value, &id) != nil && json.Unmarshal(value, &number) == nil {
		id = strings.TrimSuffix(number.String(), ".0")
	}
	return id, strings.TrimSpace(id) != ""
}
