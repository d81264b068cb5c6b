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
	d, err := ReadDocument(path)
	if err != nil {
		return err
	}
	meant, err := d.resolve(assigned)
	if err != nil {
		return err
	}
	edited, err := d.Set(assigned)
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
	return edited.Save()
}

// Save replaces the document's file, atomically.
func (d *Document) Save() error { return replaceFile(d.path, d.text) }

// Set changes or adds values, unchecked, by key.
func (d *Document) Set(assigned map[string]any) (edited *Document, err error) {
	for _, key := range append([]string{FormatKey, DefaultsKey}, Keys()...) {
		value, given := assigned[key]
		if !given {
			continue
		}
		d, err = ParseDocument(d.path, d.set(key, literal(value)))
		if err != nil {
			return nil, err
		}
	}
	return d, nil
}

// Remove takes a key out, and leaves it as a comment with the reason.
func (d *Document) Remove(key, reason string) (*Document, error) {
	i := slices.IndexFunc(d.entries, func(e entry) bool { return e.key == key })
	if i < 0 {
		return d, nil
	}
	e := d.entries[i]
	before, after := d.text[:e.keyStart], d.text[e.end:]
	remark := fmt.Sprintf("# %s = %s: %s", key, literal(e.value), reason)
	if !e.inline {
		return ParseDocument(d.path, before+remark+after)
	}
	after = strings.TrimPrefix(strings.TrimLeft(after, " \t"), ",")
	return ParseDocument(d.path, remark+d.newline()+before+after)
}

var lineEnd = regexp.MustCompile(`\r\n|\n|\r`)

func (d *Document) newline() string { return cmp.Or(lineEnd.FindString(d.text), "\n") }

// splitKey gives a top-level key no section.
func splitKey(key string) (section, name string) {
	if section, name, found := strings.Cut(key, "."); found {
		return section, name
	}
	return "", key
}

// set returns the document's text with one value changed or added.
func (d *Document) set(key, value string) string {
	if i := slices.IndexFunc(d.entries, func(e entry) bool { return e.key == key }); i >= 0 {
		return d.text[:d.entries[i].start] + value + d.text[d.entries[i].end:]
	}
	newline := d.newline()
	insert := func(at int, text string) string { return d.text[:at] + text + d.text[at:] }
	afterLine := func(offset int, line string) string {
		if rest := strings.IndexAny(d.text[offset:], "\r\n"); rest >= 0 {
			return insert(offset+rest, newline+line)
		}
		return d.text + newline + line + newline
	}
	section, name := splitKey(key)
	line := name + " = " + value

	// A new key follows the last of its section, and is written in the same way.
	for _, e := range slices.Backward(d.entries) {
		if sibling, _ := splitKey(e.key); sibling != section {
			continue
		}
		switch {
		case e.inline:
			return insert(e.end, ", "+line)
		case e.table != section:
			return afterLine(e.end, key+" = "+value)
		default:
			return afterLine(e.end, line)
		}
	}
	if section == "" {
		return line + newline + d.text
	}
	if i := slices.IndexFunc(d.headers, func(h entry) bool { return h.key == section }); i >= 0 {
		if d.headers[i].inline {
			return insert(d.headers[i].start+len("{"), line)
		}
		return afterLine(d.headers[i].end, line)
	}
	text := d.text
	for text != "" && !strings.HasSuffix(text, newline+newline) {
		text += newline
	}
	return text + "[" + section + "]" + newline + line + newline
}
