package tabular

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"ddro/internal/textfile"
)

var (
	openingComments     = regexp.MustCompile(`^(\s*(//|#).*\n)*`)
	opensJSON           = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*([{"]|\[\s*"|\]\s*$))`)
	opensArray          = regexp.MustCompile(`^\s*\[`)
	opensArrayOfObjects = regexp.MustCompile(`^\s*\[\s*[{\]]`)
	opensLinesOfArrays  = regexp.MustCompile(`^\s*\[[^{\n].*\]\s*\n\s*\[`)
	opensObject         = regexp.MustCompile(`^\s*\{`)
	opensNested         = regexp.MustCompile(`^\s*\{\s*"((?:\\.|[^"\\])*)"\s*:\s*(?:\{|\[\s*[^{\s])`)
)

func isJSON(file *textfile.File) bool {
	return textfile.Extension(file.Path) == ".json" || isJSONLines(file) || opensJSON.MatchString(openingComments.ReplaceAllString(file.Head(), ""))
}

func isJSONLines(file *textfile.File) bool {
	return slices.Contains([]string{".jsonl", ".ndjson"}, textfile.Extension(file.Path))
}

// readJSON holds one row at a time, however long the file's lines are.
func readJSON(file *textfile.File, format Format, each func(Row) error) (form string, err error) {
	comments := openingComments.FindString(file.Head())
	_, _ = file.Discard(len(comments)) // They are in the buffer.
	head := file.Head()
	j := newJSONReader(file)
	j.source.line += strings.Count(comments, "\n")
	emit := func() error {
		line, value, err := j.value()
		if err != nil {
			return err
		}
		return each(ValueRow(line, value))
	}
	switch {
	case format.Under != "":
		err = j.members(func(name string) error {
			if name == format.Under {
				return j.within('[', emit)
			}
			_, _, err := j.value()
			return err
		})
	case format.Nested != nil && !isJSONLines(file) && isNested(head, format):
		err = j.members(func(name string) error { return j.nestedRows(name, format.Nested, each) })
	case opensArray.MatchString(head) && !opensLinesOfArrays.MatchString(head) && (!isJSONLines(file) || opensArrayOfObjects.MatchString(head)):
		err = j.within('[', emit)
	default:
		if format.IsRecord != nil && textfile.Extension(file.Path) == ".json" && opensObject.MatchString(head) {
			var holdsRows bool
			if holdsRows, err = j.openingObject(format.IsRecord, each); holdsRows {
				return "JSON", j.end(err)
			}
		}
		for err == nil && j.More() {
			err = emit()
		}
		return "JSON Lines", j.end(err)
	}
	return "JSON", j.end(err)
}

// isNested tells {"q1": {"d1": 1}} from pandas' columns, {"qid": {"0": 1}}.
func isNested(head string, format Format) bool {
	opening := opensNested.FindStringSubmatch(head)
	return opening != nil && (format.IsRecord == nil || !format.IsRecord(Row{Names: opening[1:]}))
}

type jsonReader struct {
	*json.Decoder
	source *jsonSource
}

func newJSONReader(file *textfile.File) jsonReader {
	source := newJSONSource(file)
	j := jsonReader{json.NewDecoder(source), source}
	j.UseNumber()
	return j
}

// value reads the next value, and returns the line on which it starts.
func (j jsonReader) value() (line int, value any, err error) {
	line, j.source.taken = j.source.line, 0
	if err := j.Decode(&value); err != nil {
		return line, nil, j.fail(line, err)
	}
	return line, value, nil
}

// within calls read for each item of the array or object that opens next.
func (j jsonReader) within(opening json.Delim, read func() error) error {
	token, err := j.Token()
	if err == nil && token != opening {
		err = fmt.Errorf("found %.20v where %v should be", token, opening)
	}
	if err != nil {
		return j.fail(j.source.line, err)
	}
	for j.More() {
		if err := read(); err != nil {
			return err
		}
	}
	if _, err := j.Token(); err != nil {
		return j.fail(j.source.line, err)
	}
	return nil
}

func (j jsonReader) members(read func(name string) error) error {
	return j.within('{', func() error {
		name, err := j.Token()
		if err != nil {
			return j.fail(j.source.line, err)
		}
		return read(fmt.Sprint(name))
	})
}

func (j jsonReader) nestedRows(outer string, names []string, each func(Row) error) error {
	line, value, err := j.value()
	if err != nil {
		return err
	}
	var rows [][]any
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range slices.Sorted(maps.Keys(value)) {
			rows = append(rows, []any{outer, inner, value[inner]})
		}
	case []any:
		for _, inner := range value {
			rows = append(rows, []any{outer, inner})
		}
	default:
		return At(line, fmt.Errorf("%.40q is not an object or a list, as the members before it are", outer))
	}
	for _, cells := range rows {
		row := ValueRow(line, cells)
		row.Names = names[:len(cells)]
		if err := each(row); err != nil {
			return err
		}
	}
	return nil
}

// end checks that nothing follows what was read.
func (j jsonReader) end(err error) error {
	if err != nil {
		return err
	}
	_, err = j.Token()
	if errors.Is(err, io.EOF) {
		return nil
	}
	if err == nil {
		err = errors.New("something follows the last value")
	}
	return j.fail(j.source.line, err)
}

func (j jsonReader) fail(line int, err error) error {
	var syntax *json.SyntaxError
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8), errors.As(err, &syntax) && bytes.IndexByte(j.source.last, 0) >= 0:
		return At(j.source.line, textfile.ErrNotUTF8)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF) && j.source.ended:
		err = errors.New("the JSON is cut short: a bracket or a quote is not closed")
	case syntax != nil:
		err = fmt.Errorf("not JSON: %w", err)
	}
	return At(line, err)
}
