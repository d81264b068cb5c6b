package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"ddro/internal/textfile"
)

// jsonSource hands a decoder at most a line at a time, so that line is where the decoder has got to.
type jsonSource struct {
	text    *bufio.Reader
	last    []byte // the piece of a line that was read last
	pending []byte // what the decoder has not yet had of it
	line    int
	taken   int // bytes of the current value
	ended   bool

	inString, escaped bool
	nanLetters        int // how many letters of a NaN have been seen
}

func newJSONSource(file *textfile.File) *jsonSource {
	return &jsonSource{text: bufio.NewReaderSize(transform.NewReader(file, encoding.UTF8Validator), 64<<10), line: 1}
}

func (s *jsonSource) Read(p []byte) (int, error) {
	if s.taken > textfile.MaxLine {
		return 0, errTooLong
	}
	if len(s.pending) == 0 {
		lineEnded := bytes.HasSuffix(s.last, []byte("\n"))
		piece, err := s.text.ReadSlice('\n')
		if len(piece) == 0 {
			s.ended = errors.Is(err, io.EOF)
			if !s.ended && lineEnded {
				s.line, s.last = s.line+1, nil
			}
			return 0, err
		}
		if lineEnded {
			s.line++
		}
		s.blankNaN(piece)
		s.last, s.pending = piece, piece
	}
	n := copy(p, s.pending)
	s.pending, s.taken = s.pending[n:], s.taken+n
	return n, nil
}

// blankNaN turns NaN, which is no JSON but is how Python writes an empty cell, into an empty string.
func (s *jsonSource) blankNaN(piece []byte) {
	for i, b := range piece {
		switch {
		case s.escaped:
			s.escaped = false
		case s.inString:
			s.inString, s.escaped = b != '"', b == '\\'
		case b == "NaN"[s.nanLetters]:
			piece[i] = `"" `[s.nanLetters]
			s.nanLetters = (s.nanLetters + 1) % 3
		case s.nanLetters > 0:
			piece[i], s.nanLetters = '\n', 0 // No string may hold one, so the decoder refuses this other word.
		default:
			s.inString = b == '"'
		}
	}
}
