package app

import (
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
)

const (
	lastLines = 5
	lastBytes = 256 << 10 // room for the stacks that follow a crash's first words
)

// crashLine is how Go's runtime, and C++'s, begin the report of a crash.
var crashLine = regexp.MustCompile(`^(panic: |fatal error: |SIG[A-Z]+: |terminate called)`)

// lastWords returns the lines of a log, from an offset on, that best say why its writer died: the
// start of a crash report, or else the end. A log that cannot be read has none.
func lastWords(path string, offset int64) []string {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil
	}
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(offset, size-lastBytes), lastBytes))
	lines := strings.FieldsFunc(string(tail), func(r rune) bool { return r == '\n' || r == '\r' })
	if i := slices.IndexFunc(lines, crashLine.MatchString); i >= 0 {
		return lines[i:min(i+lastLines, len(lines))]
	}
	return lines[max(len(lines)-lastLines, 0):]
}
