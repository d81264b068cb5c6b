package tabular

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"ddro/internal/textfile"
)

// A member is one of the outermost object's, with the line on which it starts.
type member struct {
	name  string
	line  int
	value any
}

// openingObject reads the object that opens a file. If nothing follows it, it may hold all the rows.
func (j jsonReader) openingObject(isRecord func(Row) bool, each func(Row) error) (holdsRows bool, err error) {
	j.More() // which moves on to the object's line
	start, object := j.source.line, map[string]any{}
	var members []member
	err = j.members(func(name string) error {
		line, value, err := j.value()
		if err == nil && j.InputOffset() > textfile.MaxLine {
			return At(start, errTooLong)
		}
		members, object[name] = append(members, member{name, line, value}), value
		return err
	})
	if err != nil {
		return false, err
	}
	whole := ValueRow(start, object)
	if len(members) == 0 || j.More() {
		return false, each(whole)
	}
	rows := columnRows(members)
	if len(rows) == 0 || !isRecord(rows[0]) {
		rows = nil
	}
	if rows == nil && !isRecord(whole) {
		rows = listedRows(members)
	}
	if rows == nil && !isRecord(whole) {
		rows = keyedRows(members)
	}
	if rows == nil {
		return false, each(whole)
	}
	for _, row := range rows {
		if err := each(row); err != nil {
			return true, err
		}
	}
	return true, nil
}

// columnRows reads a column a member: pandas' {"text": {"0": "a"}}, or {"text": ["a", "b"]}.
func columnRows(columns []member) (rows []Row) {
	first, _ := columns[0].value.(map[string]any)
	labels := slices.SortedFunc(maps.Keys(first), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	var objects []map[string]any
	for i, column := range columns {
		cells, _ := column.value.([]any)
		if byLabel, isObject := column.value.(map[string]any); isObject && len(byLabel) == len(labels) {
			for _, label := range labels {
				cells = append(cells, byLabel[label])
			}
		}
		if len(cells) == 0 || i > 0 && len(cells) != len(objects) {
			return nil
		}
		for at, cell := range cells {
			if i == 0 {
				objects = append(objects, map[string]any{})
			}
			objects[at][column.name] = cell
		}
	}
	for _, object := range objects {
		rows = append(rows, ValueRow(columns[0].line, object))
	}
	return rows
}

// listedRows reads the one list of objects in {"version": 1, "documents": [{…}, {…}]}.
func listedRows(members []member) (rows []Row) {
	for _, m := range members {
		list, _ := m.value.([]any)
		if len(list) == 0 || !isObject(list[0]) {
			continue
		}
		if rows != nil {
			return nil
		}
		for _, item := range list {
			rows = append(rows, ValueRow(m.line, item))
		}
	}
	return rows
}

// keyedRows reads rows under their ids: {"d1": {…}} or {"d1": "a text"}. Texts under a few plain words
// are rather one record's fields.
func keyedRows(members []member) (rows []Row) {
	const mostFields = 20
	for _, m := range members {
		_, isText := m.value.(string)
		mayBeID := !strings.Contains(m.name, " ") && (HasDigit(m.name) || len(members) > mostFields)
		if !isObject(m.value) && (!isText || !mayBeID) {
			return nil
		}
		row := ValueRow(m.line, m.value)
		row.Key = m.name
		rows = append(rows, row)
	}
	return rows
}

func isObject(value any) bool {
	_, is := value.(map[string]any)
	return is
}
