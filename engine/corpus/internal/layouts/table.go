package layouts

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ddro/eval"
	"ddro/internal/tabular"
)

// A table is a file with a document or a query in each row, object or line.
type table struct {
	*reading
	schema  schema
	names   []string // the header, the last object's keys, or those that the table's shape implies
	first   []string // the first row's cells
	places  places
	used    map[string]bool // the first few names met, and whether each was read
	rows    int
	hasIDs  bool
	hasText bool
	floats  floatIDs

	fromZero bool // the ids are places in a list
	byIndex  bool // they are a data frame's labels
}

func readTable(r *reading) error {
	t := &table{reading: r, schema: r.schema(), used: map[string]bool{}, floats: floatIDs{emit: r.either, decided: r.VerbatimIDs}}
	format := tabular.Format{Encoding: r.Encoding, IsHeader: t.schema.isHeader, Start: t.start, IsRecord: r.isRecord, IsSheet: IsQueriesSheet}
	if r.onDocument != nil {
		format.IsSheet = func(name string) bool { return !IsQueriesSheet(name) && !eval.IsQrelsSheet(name) }
	}
	form, err := tabular.Read(r.path, format, t.row)
	if err != nil {
		return err
	}
	if t.rows > 0 && !t.hasText {
		return fmt.Errorf("%s: %w", r.path, t.schema.noText(t.names, t.first))
	}
	t.describe(form)
	return t.floats.flush()
}

// IsQueriesSheet reports whether a workbook's sheet of this name holds the queries.
func IsQueriesSheet(name string) bool { return tabular.PlainName(name) == "queries" }

func (t *table) row(row tabular.Row) error {
	t.rows++
	if row.Key != "" {
		row = t.withKey(row)
	}
	if text, isText := row.Value.(string); isText {
		return t.listed(Document{Text: strings.TrimSpace(text), Line: row.Line})
	}
	object, isObject := row.Value.(map[string]any)
	isNull := row.Value == nil && len(row.Cells) == 0
	if isNull || row.Value != nil && !isObject {
		return fmt.Errorf(`write each %s as one JSON object, such as {"id": "1", "text": "…"}`, t.schema.noun)
	}
	if row.Separator == 0 && row.Value == nil {
		row = t.cutLine(row)
	}
	if (row.Names != nil || isObject) && !slices.Equal(row.Names, t.names) || t.rows == 1 {
		if err := t.choose(row, isObject); err != nil {
			return err
		}
	}
	p := t.places
	if err := t.checkCells(row, isObject); err != nil {
		return err
	}
	document := Document{row.Cell(p.id), row.Cell(p.title), row.Cell(p.url), row.Cell(p.text), row.Line}
	if metadata, found := object["metadata"].(map[string]any); found && t.schema.url != nil && t.Columns.URL == "" {
		document.URL = cmp.Or(urlIn(metadata, object), document.URL)
	}
	if document.ID == "" && t.hasIDs {
		return fmt.Errorf("the id is empty; give every %s one", t.schema.noun)
	}
	return t.floats.add(document)
}

// listed takes an item of a list of texts. GenRet's corpus is one, which its queries number from 0.
func (t *table) listed(text Document) error {
	t.hasText = true
	if t.onDocument != nil {
		text.ID, t.hasIDs, t.fromZero = strconv.Itoa(t.rows-1), true, true
	}
	return t.floats.add(text)
}

// withKey makes a row's key its id, unless it has one.
func (t *table) withKey(row tabular.Row) tabular.Row {
	object, isObject := row.Value.(map[string]any)
	if !isObject {
		object = map[string]any{"text": row.Value}
	}
	if t.schema.match(row.Names).id < 0 {
		object["id"] = row.Key
	}
	return tabular.ValueRow(row.Line, object)
}

// urlIn finds the URL where several BEIR collections keep it, unless the object has its own.
func urlIn(metadata, object map[string]any) string {
	if _, hasOwn := object["url"]; hasOwn {
		return ""
	}
	for _, name := range []string{"url", "URL", "Url"} {
		if url, isText := metadata[name].(string); isText {
			return strings.TrimSpace(url)
		}
	}
	return ""
}

// choose finds the fields among a row's names, and remembers the names for the description.
func (t *table) choose(row tabular.Row, isObject bool) error {
	const maxNames = 16
	if row.Names != nil || isObject {
		t.names = row.Names
	}
	t.places = t.schema.match(t.names)
	if t.places.id < 0 && !isObject && isIndex(t.names[0]) && row.Cell(0) != "" {
		t.places.id, t.byIndex = 0, true
	}
	if t.rows == 1 {
		t.first, t.hasIDs = row.Cells, t.places.id >= 0
		if err := t.schema.check(t.names, t.places); err != nil {
			return err
		}
	}
	switch {
	case t.places.text < 0 && (t.places.title < 0 || !isObject):
		return t.schema.noText(t.names, row.Cells)
	case t.hasIDs != (t.places.id >= 0):
		return fmt.Errorf("only some of the records have an id; give every %s one", t.schema.noun)
	}
	t.hasText = t.hasText || t.places.text >= 0
	for i, name := range t.names {
		if t.places.has(i) {
			t.used[cmp.Or(name, "the first column")] = true
		} else if name != "" && len(t.used) < maxNames && !t.used[name] {
			t.used[name] = false
		}
	}
	return nil
}

func (t *table) checkCells(row tabular.Row, isObject bool) error {
	if !isObject && (len(row.Cells) > len(t.names) || row.Width <= max(t.places.id, t.places.text)) {
		return fmt.Errorf("expected %d cells (%.100q) but found %d; put quotes around any text that holds %q or a line break",
			len(t.names), strings.Join(t.names, ", "), row.Width, string(row.Separator))
	}
	for _, i := range []int{t.places.id, t.places.title, t.places.url, t.places.text} {
		member := row.Member(i)
		_, isList := member.([]any)
		if _, isText := tabular.Text(member); !isText || isList && i == t.places.id {
			return errors.New(strconv.Quote(t.names[i]) + " is not text; make it a string or a number")
		}
	}
	return nil
}

func (t *table) describe(form string) {
	var read []string
	for _, name := range slices.Sorted(maps.Keys(t.used)) {
		if t.used[name] {
			read = append(read, name)
		} else {
			t.Unused = append(t.Unused, name)
		}
	}
	t.Form = form
	if len(read) > 0 {
		t.Form += "; fields: " + strings.Join(read, ", ")
	}
	if len(t.Unused) > 0 {
		t.Form += "; not used: " + strings.Join(t.Unused, ", ")
	}
	if !t.hasIDs {
		t.Form += "; no ids, so numbered from 1"
	}
	if t.fromZero {
		t.Form += "; no ids, so numbered from 0"
	}
	if !t.hasIDs || t.byIndex && slices.ContainsFunc(t.Unused, suggestsIDs.MatchString) {
		t.MayBeIDs = t.Unused
	}
}

var suggestsIDs = regexp.MustCompile(`(?i)(id|no|number|key|ref)$`)
