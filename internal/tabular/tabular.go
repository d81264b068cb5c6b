// Package tabular reads the rows of a user's file: delimited text, JSON, Parquet or an Excel
// workbook. It knows how rows are written, and its callers know what they mean.
package tabular

import (
	"errors"
	"fmt"

	"ddro/internal/textfile"
)

// Format is what a caller expects of a file.
type Format struct {
	Encoding string // of a text file; empty means UTF-8

	// IsHeader reports whether a row names the columns that the caller needs. It may be nil.
	IsHeader func(Row) bool
	// IsData reports whether a row above that header is no title, and so an error. It may be nil.
	IsData func(header, above Row) bool
	// Start is asked where the table starts if no row is such a header. It is given the first rows as
	// one separator cuts them, and is asked again with the next separator if it returns an error.
	// Whole lines, cut by no separator, come last.
	Start func(rows []Row) (at int, isHeader bool, err error)
	// Spaces lets spaces separate the cells of a line that has no tab.
	Spaces bool
	// IsComment reports whether to pass over a line. It may be nil.
	IsComment func(line string) bool

	// Nested, if set, reads the JSON {"a": {"b": 1}} as the row a, b, 1 under these three names, and
	// {"a": ["b"]} as the row a, b.
	Nested []string
	// IsRecord, if set, lets a .json file of one object hold the rows: as a list, by id or by column.
	// It reports whether an object is a row itself.
	IsRecord func(Row) bool
	// Under names the member of a JSON object that holds the rows, as "data" does in SQuAD.
	Under string
	// IsSheet, if set, chooses among a workbook's sheets by name. If it holds for none, any will do.
	IsSheet func(name string) bool
}

// Read calls each for every row that is not empty, a title or a header, and returns the file's
// form in words, such as "TSV". Errors, those of each among them, name the file and the line.
// Text is read once, so the file may be a pipe.
func Read(path string, format Format, each func(Row) error) (form string, err error) {
	placed := func(row Row) error {
		if err := each(row); err != nil {
			return At(row.Line, err)
		}
		return nil
	}
	form, err = read(path, format, placed)
	var atLine lineError
	if errors.As(err, &atLine) {
		return form, fmt.Errorf("%s:%d: %w", path, atLine.line, atLine.err)
	}
	return form, err
}

func read(path string, format Format, each func(Row) error) (form string, err error) {
	switch textfile.Extension(path) {
	case ".parquet":
		return "Parquet", readParquet(path, each)
	case ".xlsx":
		return readWorkbook(path, format, each)
	}
	file, err := textfile.OpenAs(path, format.Encoding)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	if isJSON(file) {
		return readJSON(file, format, each)
	}
	return readDelimited(file, format, each)
}

// At blames a line for an error that a Format's function returns. Read adds the file's name.
func At(line int, err error) error { return lineError{line, err} }

type lineError struct {
	line int
	err  error
}

func (e lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.err) }
func (e lineError) Unwrap() error { return e.err }

var errTooLong = fmt.Errorf("the record passes the limit of %d MiB; look for a quote that is not closed, or put one record on each line", textfile.MaxLine>>20)
