package layouts

import (
	"errors"
	"os"
	"sync"

	"ddro/internal/tabular"
	"ddro/internal/textfile"
)

// A sample is the start of a file, by which its layout is told.
type sample struct {
	Options
	head  string
	first func() tabular.Row // empty if the file is no table with a known header, JSON or Parquet
}

func newSample(path string, options Options) sample {
	s := sample{Options: options}
	if file, err := textfile.OpenAs(path, options.Encoding); err == nil {
		s.head = file.Head()
		_ = file.Close()
	}
	s.first = sync.OnceValue(func() tabular.Row {
		return firstRow(path, options, func(row tabular.Row) bool {
			return documentSchema.with(options.Columns).isHeader(row) || isPairsHeader(row.Cells, options.Columns) || isDSIHeader(row)
		})
	})
	return s
}

func firstRow(path string, options Options, isHeader func(tabular.Row) bool) (first tabular.Row) {
	r := reading{path: path, Options: options}
	_ = r.rows("", tabular.Format{IsHeader: isHeader}, func(row tabular.Row) error {
		first = row
		return errors.New("one row is enough")
	})
	return first
}

// IsMarkup reports whether a file holds documents in TREC's or SMART's markup. It reads only the file's start.
func IsMarkup(path string) bool {
	s := newSample(path, Options{})
	return isTRECDocuments(s) || isSMART(s)
}

// IsTopics reports whether a file holds TREC's topics. It reads only the file's start.
func IsTopics(path string) bool { return isTRECTopics(newSample(path, Options{})) }

// HasQrelsHeader reports whether a table's columns are named as BEIR names those of qrels.
func HasQrelsHeader(path string) bool {
	hasIDs := func(names []string) bool {
		return tabular.Find(names, "queryid") >= 0 && tabular.Find(names, "corpusid") >= 0
	}
	return hasIDs(firstRow(path, Options{}, func(row tabular.Row) bool { return hasIDs(row.Cells) }).Names)
}

// HoldsOver reports whether a file opens with over n documents whose texts are longer than a label.
func HoldsOver(n int, path string, options Options) bool {
	const tried, longestLabel = 100, 24
	read := 0
	_, _ = Of(path, options).ReadDocuments(path, options, func(d Document) error {
		if len(d.Text) > longestLabel {
			n--
		}
		if read++; n < 0 || read == tried {
			return errors.New("enough were read")
		}
		return nil
	})
	return n < 0
}

// QuestionColumn returns the first of the names that suggests a column of queries, or "".
func QuestionColumn(names []string) string {
	if at := tabular.Find(names, questionNames...); at >= 0 {
		return names[at]
	}
	return ""
}

// IsDescription reports whether a file is one small object of JSON with no judgments, as a config.json is.
func IsDescription(path string) bool {
	info, err := os.Stat(path)
	if err != nil || textfile.Extension(path) != ".json" || info.Size() > 64<<10 {
		return false
	}
	rows, r := 0, reading{path: path}
	err = r.rows("", tabular.Format{}, func(tabular.Row) error { rows++; return nil })
	return err == nil && rows == 1 && !Of(path, Options{}).Judged
}
