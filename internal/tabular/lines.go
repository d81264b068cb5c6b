package tabular

import (
	"strings"

	"ddro/internal/textfile"
)

// lineQueue is a file's lines, with a view ahead. They end early if err is set.
type lineQueue struct {
	pull  func() (textfile.Line, error, bool) // nil if all the lines are in ahead
	ahead []textfile.Line
	err   error
}

func (q *lineQueue) read() (textfile.Line, bool) {
	if q.pull == nil {
		return textfile.Line{}, false
	}
	line, err, more := q.pull()
	if err != nil {
		q.err = err
	}
	return line, more && err == nil
}

func (q *lineQueue) next() (textfile.Line, bool) {
	if len(q.ahead) == 0 {
		return q.read()
	}
	line := q.ahead[0]
	q.ahead = q.ahead[1:]
	return line, true
}

func (q *lineQueue) peek() (textfile.Line, bool) {
	if len(q.ahead) > 0 {
		return q.ahead[0], true
	}
	line, more := q.read()
	if more {
		q.ahead = append(q.ahead, line)
	}
	return line, more
}

// opening returns the first lines that are neither blank nor comments, and leaves them to be read.
func (q *lineQueue) opening(isComment func(string) bool) []textfile.Line {
	const lineOverhead = 64 // so that endless blank lines reach the limit too
	var opening []textfile.Line
	for size := 0; len(opening) < openingRows && size < textfile.MaxLine; {
		line, more := q.read()
		if !more {
			break
		}
		q.ahead = append(q.ahead, line)
		size += len(line.Text) + lineOverhead
		isExcelHint := len(line.Text) <= len("sep=;") && strings.HasPrefix(line.Text, "sep=")
		if strings.TrimSpace(line.Text) != "" && !isExcelHint && (isComment == nil || !isComment(line.Text)) {
			opening = append(opening, line)
		}
	}
	return opening
}
