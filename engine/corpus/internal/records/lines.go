package records

import (
	"fmt"
	"iter"
	"strings"

	"ddro/internal/textfile"
)

// The format is told from a file's first openingLines lines that are not blank.
const openingLines = 30

var errTooLong = fmt.Errorf("the record passes the limit of %d MiB; look for a quote that is not closed", textfile.MaxLine>>20)

// lines is a file's lines, with a view ahead. They end early if err is set.
type lines struct {
	path  string
	pull  func() (textfile.Line, error, bool)
	close func()
	ahead []textfile.Line
	err   error
}

func openLines(path string) *lines {
	pull, stop := iter.Pull2(textfile.All(path))
	return &lines{path: path, pull: pull, close: stop}
}

func (l *lines) fetch() bool {
	line, err, more := l.pull()
	if err != nil {
		l.err = err
	} else if more {
		l.ahead = append(l.ahead, line)
	}
	return more && err == nil
}

func (l *lines) peek() (textfile.Line, bool) {
	if len(l.ahead) == 0 && !l.fetch() {
		return textfile.Line{}, false
	}
	return l.ahead[0], true
}

func (l *lines) next() (textfile.Line, bool) {
	line, more := l.peek()
	if more {
		l.ahead = l.ahead[1:]
	}
	return line, more
}

// opening returns the first lines that are not blank, and leaves them to be read.
func (l *lines) opening() []textfile.Line {
	var opening []textfile.Line
	for size := 0; len(opening) < openingLines && size < textfile.MaxLine && l.fetch(); {
		line := l.ahead[len(l.ahead)-1]
		size += len(line.Text) + 64 // so that endless blank lines count too
		if strings.TrimSpace(line.Text) != "" {
			opening = append(opening, line)
		}
	}
	return opening
}

// skipTo drops the lines before the one with this number.
func (l *lines) skipTo(number int) {
	for line, more := l.peek(); more && line.Number < number; line, more = l.peek() {
		l.next()
	}
}

func (l *lines) at(line int, err error) error { return fmt.Errorf("%s:%d: %w", l.path, line, err) }
