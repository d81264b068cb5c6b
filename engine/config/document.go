package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
)

const (
	format    = 1
	formatKey = "format"

	// The TOML parser's time grows with the square of the nesting, which these three bound.
	maxFileBytes = 64 << 10
	maxLineBytes = 4096
	maxBraces    = 256
)

// document is a TOML file with the place of each key in it, which the TOML library does not give.
type document struct {
	path, text string
	entries    []entry // key = value
	headers    []entry // [section]
}

type entry struct {
	key        string // in full, in lower case
	table      string // the part of key that a header or an inline table gives
	inline     bool   // within { }
	line       int
	start, end int // of the value, or of the header, in the text
	value      any
}

func (d *document) errorAt(line int, message string, arguments ...any) error {
	return fmt.Errorf("%s:%d: %s", d.path, line, fmt.Sprintf(message, arguments...))
}

// lineOf finds the line of the setting at fault, or else of another that its problem names.
func (d *document) lineOf(problem *SettingError) int {
	line := 1
	for _, e := range d.entries {
		if e.key == problem.Key {
			return e.line
		} else if strings.Contains(problem.Problem, e.key) {
			line = e.line
		}
	}
	return line
}

func parseDocument(path, text string) (*document, error) {
	d := &document{path: path, text: text}
	if len(text) > maxFileBytes || strings.Count(text, "{") > maxBraces {
		return nil, fmt.Errorf("%s is too large for a settings file: the limits are %d KiB and %d braces", path, maxFileBytes>>10, maxBraces)
	}
	// A lone CR becomes LF, which moves no offset.
	text = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(text)
	for i, line := range strings.Split(text, "\n") {
		if len(line) > maxLineBytes {
			return nil, d.errorAt(i+1, "the line is over the limit of %d bytes", maxLineBytes)
		}
	}

	var whole map[string]any
	if _, err := toml.Decode(text, &whole); err != nil {
		var syntax toml.ParseError
		if !errors.As(err, &syntax) {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return nil, d.errorAt(max(syntax.Position.Line, 1), `%s; a line should read like beta = 0.4, stem = true, kind = "pq" or path = 'my\folder'`, syntax.Message)
	}
	s := scanner{document: d, source: text, tokens: token.FindAllStringIndex(text, -1)}
	s.table("", false)
	return d, d.checkFormat()
}

func (d *document) checkFormat() error {
	for _, e := range d.entries {
		if e.key != formatKey {
			continue
		}
		if version, _ := e.value.(int64); version > format {
			return d.errorAt(e.line, "the file has format %d, and this ddro reads up to format %d: upgrade ddro", version, format)
		} else if version < 1 {
			return d.errorAt(e.line, "format must be %d, not %s", format, describe(e.value))
		}
	}
	return nil
}

// token matches a comment, a string of any of TOML's four kinds, a bare word or a mark.
var token = regexp.MustCompile(`(?s)#[^\r\n]*|"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|[^\s#"'=,\[\]{}]+|[=,\[\]{}\n]`)

// scanner walks a document that is known to be valid TOML.
type scanner struct {
	*document
	source string
	tokens [][]int
}

// peek returns the next token, or "" at the end.
func (s *scanner) peek() string {
	if len(s.tokens) == 0 {
		return ""
	}
	return s.source[s.tokens[0][0]:s.tokens[0][1]]
}

func (s *scanner) skip() { s.tokens = s.tokens[min(1, len(s.tokens)):] }

// until takes tokens up to a comment or one of the marks, outside brackets.
func (s *scanner) until(marks string) (start, end int) {
	for depth := 0; len(s.tokens) > 0; s.skip() {
		next := s.peek()
		if depth == 0 && (next[0] == '#' || strings.Contains(marks, next)) {
			break
		}
		switch next {
		case "[", "{":
			depth++
		case "]", "}":
			depth--
		}
		if end == 0 {
			start = s.tokens[0][0]
		}
		end = s.tokens[0][1]
	}
	return start, end
}

// table records statements up to the end of the file, or of an inline table.
func (s *scanner) table(table string, inline bool) {
	for next := s.peek(); next != ""; next = s.peek() {
		switch next[0] {
		case '}':
			s.skip()
			return
		case '\n', ',', '#':
			s.skip()
		case '[':
			start, end := s.until("\n")
			table = fullKey("", strings.Trim(s.source[start:end], "[]"))
			s.headers = append(s.headers, entry{key: table, line: s.lineAt(start), start: start, end: end})
		default:
			s.assignment(table, inline)
		}
	}
}

func (s *scanner) assignment(table string, inline bool) {
	start, end := s.until("=")
	e := entry{key: fullKey(table, s.source[start:end]), table: table, inline: inline, line: s.lineAt(start)}
	s.skip()
	if s.peek() == "{" && isSection(e.key) {
		s.skip()
		s.table(e.key, true)
		return
	}
	e.start, e.end = s.until("\n,}")
	var decoded map[string]any
	_, _ = toml.Decode("value = "+s.source[e.start:e.end], &decoded) // no setting accepts the nil of a failure
	e.value = decoded["value"]
	s.entries = append(s.entries, e)
}

func (s *scanner) lineAt(offset int) int { return 1 + strings.Count(s.source[:offset], "\n") }

// fullKey resolves a key as it is written, which may be dotted or quoted.
func fullKey(table, written string) string {
	var discarded map[string]any
	if meta, err := toml.Decode(written+" = 0", &discarded); err == nil && len(meta.Keys()) > 0 {
		written = strings.Join(meta.Keys()[len(meta.Keys())-1], ".")
	}
	return joinKey(table, strings.ToLower(written))
}
