// Package records reads documents and queries from JSON Lines, JSON, CSV and TSV.
package records

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Record is one document or query, with the line at which it stands.
type Record struct {
	ID, Title, URL, Text string
	Line                 int
}

// Schema lists the names under which each field is known, the preferred one first. They are
// in lower case, without spaces or punctuation but for a leading underscore.
type Schema struct {
	Noun                 string
	ID, Title, URL, Text []string
	// Headerless names the columns of a table that has no header, by their number.
	Headerless map[int][]string
}

// Read calls each for every record of the file, and returns its format in words.
// The format is told by the content, whatever the name.
func Read(path string, schema Schema, each func(Record) error) (format string, err error) {
	lines := openLines(path)
	defer lines.close()
	r := &reader{lines: lines, schema: schema, each: each, used: map[string]bool{}}

	opening := lines.opening()
	switch {
	case len(opening) == 0:
	case isJSON(path, opening):
		format, err = r.readJSON(opening)
	default:
		format, err = r.readTable(opening)
	}
	switch {
	case lines.err != nil:
		return "", lines.err
	case err != nil:
		return "", err
	case r.count == 0:
		return "", fmt.Errorf("%s: holds no %s; check that it is the right file", path, schema.Noun)
	case !r.hasText:
		return "", fmt.Errorf("%s: no field holds the text, among %q; call it %s", path, slices.Sorted(maps.Keys(r.used)), oneOf(schema.Text))
	}
	return format + r.fieldsRead(), nil
}

type reader struct {
	lines   *lines
	schema  Schema
	each    func(Record) error
	used    map[string]bool // the first few field names met, and whether each was read
	count   int
	hasText bool
}

// columns holds the position of each field among a record's, or -1.
type columns struct{ id, title, url, text int }

func (s Schema) match(names []string) columns {
	plain := make([]string, len(names))
	for i, name := range names {
		plain[i] = plainName(name)
	}
	find := func(known []string) int {
		for _, name := range known {
			if i := slices.Index(plain, name); i >= 0 {
				return i
			}
		}
		return -1
	}
	return columns{find(s.ID), find(s.Title), find(s.URL), find(s.Text)}
}

func (c columns) has(i int) bool { return i == c.id || i == c.title || i == c.url || i == c.text }

func plainName(name string) string {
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

// choose matches the names, and remembers them for the description of the format.
func (r *reader) choose(names []string) columns {
	const maxNames = 16
	c := r.schema.match(names)
	for i, name := range names {
		name = strings.TrimSpace(name)
		if c.has(i) {
			r.used[name] = true
		} else if name != "" && len(r.used) < maxNames && !r.used[name] {
			r.used[name] = false
		}
	}
	r.hasText = r.hasText || c.text >= 0
	return c
}

func (r *reader) emit(line int, c columns, values []string) error {
	value := func(i int) string {
		if i < 0 || i >= len(values) {
			return ""
		}
		return strings.TrimSpace(values[i])
	}
	record := Record{value(c.id), value(c.title), value(c.url), value(c.text), line}
	if record.ID == "" {
		return r.lines.at(line, errors.New("the id is empty; give every "+r.schema.Noun+" one"))
	}
	r.count++
	return r.each(record)
}

func (r *reader) fieldsRead() string {
	var read, ignored []string
	for _, name := range slices.Sorted(maps.Keys(r.used)) {
		if r.used[name] {
			read = append(read, name)
		} else {
			ignored = append(ignored, name)
		}
	}
	words := "; fields: " + strings.Join(read, ", ")
	if len(ignored) > 0 {
		words += "; not used: " + strings.Join(ignored, ", ")
	}
	return words
}

func oneOf(names []string) string {
	return strings.Join(names[:3], ", ") + " or " + names[3]
}
