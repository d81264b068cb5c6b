package trainer

import (
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"ddro/engine/run"
	"ddro/views"
)

const (
	excerptLines = 5
	tailBytes    = 256 << 10 // enough to reach back past the stacks that end a crash report
)

// crashLine is how Go's runtime, and C++'s, begin the report of a crash.
var crashLine = regexp.MustCompile(`^(panic: |fatal error: |SIG[A-Z]+: |terminate called)`)

// crashExcerpt returns the lines of a log, from an offset on, that best say why its writer died: the
// start of a crash report, or else the end. It is nil if the log cannot be read.
func crashExcerpt(path string, offset int64) []string {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil
	}
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(offset, size-tailBytes), tailBytes))
	lines := strings.FieldsFunc(string(tail), func(r rune) bool { return r == '\n' || r == '\r' })
	if i := slices.IndexFunc(lines, crashLine.MatchString); i >= 0 {
		return lines[i:min(i+excerptLines, len(lines))]
	}
	return lines[max(len(lines)-excerptLines, 0):]
}

// EarlierCrash looks in the log for the cause of a run's death, where the trainer was not started by this process.
// It is nil unless the log ends in a crash report, or in a line that names a dead run.
func (t *Trainer) EarlierCrash(runs []views.Run) *views.Crash {
	for _, r := range runs {
		if r.State != run.Died {
			continue
		}
		lines := crashExcerpt(t.logPath(), 0)
		if len(lines) > 0 && (crashLine.MatchString(lines[0]) || strings.Contains(lines[len(lines)-1], r.Label)) {
			return &views.Crash{Excerpt: lines, Log: t.logPath()}
		}
	}
	return nil
}
