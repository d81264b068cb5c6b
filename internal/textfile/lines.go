package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"iter"
	"unicode/utf8"
)

// MaxLine is the length, in bytes, from which a line is refused.
const MaxLine = 64 << 20

// Line is one line of a file, without its line end. Numbers start at 1.
type Line struct {
	Number int
	Text   string
	BareCR bool // it ended in a carriage return with no line feed
}

// Lines yields every line, blank ones included. Lines end in LF, CRLF or CR. An error names
// the place and is the last item.
func (f *File) Lines() iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		scanner := bufio.NewScanner(f)
		scanner.Buffer(make([]byte, 16<<10), MaxLine)
		scanner.Split(splitLines())
		number := 1
		// After a failed read the scanner still offers what it has, which is part of a line.
		for ; scanner.Scan() && scanner.Err() == nil; number++ {
			line := scanner.Bytes()
			if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
				yield(Line{}, fmt.Errorf("%s:%d: %w", f.Path, number, ErrNotUTF8))
				return
			}
			if !yield(Line{number, string(bytes.TrimRight(line, "\r\n")), bytes.HasSuffix(line, []byte("\r"))}, nil) {
				return
			}
		}
		err := scanner.Err()
		if errors.Is(err, bufio.ErrTooLong) {
			err = fmt.Errorf("the line is longer than the limit of %d MiB; put one record on each line", MaxLine>>20)
		}
		if err != nil {
			yield(Line{}, fmt.Errorf("%s:%d: %w", f.Path, number, err))
		}
	}
}

// splitLines gives each line with its end. It remembers how far it has looked, so that a
// long line costs linear time.
func splitLines() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		end := len(data)
		if i := bytes.IndexByte(data[searched:], '\n'); i >= 0 {
			end = searched + i
		}
		if i := bytes.IndexByte(data[searched:end], '\r'); i >= 0 {
			end = searched + i
		}
		undecided := end == len(data) || end == len(data)-1 && data[end] == '\r'
		if undecided && !atEOF || len(data) == 0 {
			searched = end
			return 0, nil, nil
		}
		searched = 0
		if bytes.HasPrefix(data[end:], []byte("\r\n")) {
			end++
		}
		end = min(end+1, len(data))
		return end, data[:end], nil
	}
}
