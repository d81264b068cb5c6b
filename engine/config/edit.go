package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Edit makes assignments such as "ddro.beta=0.2" in the file at path, atomically, and keeps its
// comments, layout and line ends. It adds a missing key or section. The file is saved as plain UTF-8.
// The error for a wrong assignment is a *SettingError; after any error the file is as it was.
func Edit(path string, assignments ...string) error {
	assigned, err := parseAssignments(assignments)
	if err != nil {
		return err
	}
	d, err := readDocument(path)
	if err != nil {
		return err
	}
	meant, err := d.resolve(assigned)
	if err != nil {
		return err
	}
	edited, err := d.with(assigned)
	if err == nil {
		var got Config
		got, err = edited.resolve(nil)
		if err == nil && got != meant {
			err = fmt.Errorf("%s would be wrong", strings.Join(Diff(got, meant), ", "))
		}
	}
	if err != nil {
		return fmt.Errorf("%s cannot be edited as it is laid out, so make the change by hand: %w", path, err)
	}
	if edited.text == d.text {
		return nil
	}
	return replaceFile(path, edited.text)
}

func (d *document) with(assigned values) (edited *document, err error) {
	for _, s := range schema {
		if value, given := assigned[s.key]; given {
			d, err = parseDocument(d.path, d.set(s, literal(value)))
			if err != nil {
				return nil, err
			}
		}
	}
	return d, nil
}

var lineEnd = regexp.MustCompile(`\r\n|\n|\r`)

// set returns the document's text with one value changed or added.
func (d *document) set(s setting, value string) string {
	if i := slices.IndexFunc(d.entries, func(e entry) bool { return e.key == s.key }); i >= 0 {
		return d.text[:d.entries[i].start] + value + d.text[d.entries[i].end:]
	}
	newline := cmp.Or(lineEnd.FindString(d.text), "\n")
	insert := func(at int, text string) string { return d.text[:at] + text + d.text[at:] }
	afterLine := func(offset int, line string) string {
		if rest := strings.IndexAny(d.text[offset:], "\r\n"); rest >= 0 {
			return insert(offset+rest, newline+line)
		}
		return d.text + newline + line + newline
	}
	line := s.name + " = " + value

	// A new key follows the last of its section, and is written in the same way.
	for _, e := range slices.Backward(d.entries) {
		if sibling, _ := find(e.key); sibling.section != s.section {
			continue
		}
		switch {
		case e.inline:
			return insert(e.end, ", "+line)
		case e.table != s.section:
			return afterLine(e.end, s.key+" = "+value)
		default:
			return afterLine(e.end, line)
		}
	}
	if s.section == "" {
		return line + newline + d.text
	}
	if i := slices.IndexFunc(d.headers, func(h entry) bool { return h.key == s.section }); i >= 0 {
		return afterLine(d.headers[i].end, line)
	}
	text := d.text
	for text != "" && !strings.HasSuffix(text, newline+newline) {
		text += newline
	}
	return text + "[" + s.section + "]" + newline + line + newline
}
