// Package columns reads the rows of a qrels or run file: a query, a document
// and a number, however the user's program has laid them out.
package columns

import (
	"errors"
	"fmt"
	"strings"

	"ddro/internal/textfile"
)

// Row is one line of data. Its strings share the memory of that line.
type Row struct {
	Line       int
	Query, Doc string
	Value      float64
	Column     *Column // where Value was found
}

// Column is a column of numbers.
type Column struct {
	Name    string   // for messages
	Headers []string // in lower case, letters only, the likeliest first
	Whole   bool
}

// Form is an order of columns that needs no header. The query comes first.
type Form struct {
	Width      int
	Open       bool // further columns are ignored
	Doc, Value int
	Column     *Column
}

// Kind describes a kind of file.
type Kind struct {
	Forms   []Form    // TREC's first
	Columns []*Column // of which a header must name one, the preferred first
	Advice  string    // what a line should be
}

// headLines is how many lines are seen before the layout is settled.
const headLines = 32

type line struct {
	number int
	text   string
}

// Read calls each for every row of the file. It reads the file once, so that
// may be a pipe. Errors, those of each among them, name the file and the line.
func Read(path string, kind Kind, each func(Row) error) error {
	var (
		head    []line
		found   *layout
		failure error // carried past textfile, which would blame the line that it has reached
	)
	blame := func(l line, err error) error {
		return fmt.Errorf("%s:%d: %w", path, l.number, err)
	}
	read := func(l line) error {
		row, err := found.parse(l.text)
		if err != nil && found.repeatsHeader(l.text) {
			return nil
		}
		if err == nil {
			row.Line = l.number
			err = each(row)
		}
		if err != nil {
			return blame(l, err)
		}
		return nil
	}
	settle := func() error {
		var start int
		var err error
		found, start, err = detect(head, kind)
		if err != nil {
			return blame(head[start], err)
		}
		for _, l := range head[start:] {
			if err := read(l); err != nil {
				return err
			}
		}
		return nil
	}
	err := textfile.Lines(path, func(number int, text string) error {
		switch {
		case ignored(text):
		case found != nil:
			failure = read(line{number, text})
		default:
			head = append(head, line{number, text})
			if len(head) == headLines {
				failure = settle()
			}
		}
		return failure
	})
	if err == nil && found == nil && len(head) > 0 {
		return settle()
	}
	if failure != nil && errors.Is(err, failure) {
		return failure
	}
	return err
}

// ignored tells whether a line is a comment, a spreadsheet's empty row or its
// "sep=" line. Outside TREC's forms an id may begin with #.
func ignored(text string) bool {
	if strings.Trim(text, " \t,;\"") == "" || len(text) <= len("sep=;") && strings.HasPrefix(text, "sep=") {
		return true
	}
	rest, ok := strings.CutPrefix(strings.TrimSpace(text), "#")
	return ok && (rest == "" || strings.ContainsAny(rest[:1], " \t#") || trecLike(strings.Fields(text)))
}
