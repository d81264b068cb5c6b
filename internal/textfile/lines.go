package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"
)

// MaxLine is the length, in bytes, from which a line is refused.
const MaxLine = 64 << 20

// Line is one line of a file, without its line end. Numbers start at 1.
type Line struct {
	Number int
	Text   string
}

// Lines calls each for every line that is not blank. Lines end in LF, CRLF or
// CR. An error, from each too, comes back as "path:number: error".
func Lines(path string, each func(number int, line string) error) error {
	for line, err := range All(path) {
		if err != nil {
			return err
		}
		if strings.TrimSpace(line.Text) == "" {
			continue
		}
		if err := each(line.Number, line.Text); err != nil {
			return fmt.Errorf("%s:%d: %w", path, line.Number, err)
		}
	}
	return nil
}

// All yields every line, blank ones included. An error names the place and is the last item.
func All(path string) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		text, err := Open(path)
		if err != nil {
			yield(Line{}, err)
			return
		}
		defer func() { _ = text.Close() }()

		scanner := bufio.NewScanner(text)
		scanner.Buffer(make([]byte, 16<<10), MaxLine)
		scanner.Split(splitLines())
		number := 1
		// After a failed read the scanner still offers what it has, which is part of a line.
		for ; scanner.Scan() && scanner.Err() == nil; number++ {
			line := scanner.Bytes()
			if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
				yield(Line{}, fmt.Errorf("%s:%d: not UTF-8 text, or holds a NUL byte; save the file with the encoding UTF-8", path, number))
				return
			}
			if !yield(Line{number, string(line)}, nil) {
				return
			}
		}
		err = scanner.Err()
		if errors.Is(err, bufio.ErrTooLong) {
			err = fmt.Errorf("the line is longer than the limit of %d MiB; put one record on each line", MaxLine>>20)
		}
		if err != nil {
			yield(Line{}, fmt.Errorf("%s:%d: %w", path, number, err))
		}
	}
}

// splitLines remembers how far it has looked, so that a long line costs linear time.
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
			return end + 2, data[:end], nil
		}
		return min(end+1, len(data)), data[:end], nil
	}
}
