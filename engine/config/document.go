package config

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/pelletier/go-toml/v2/unstable"

	"ddro/internal/textfile"
)

const (
	// Format is the version of ddro.toml that is written, under FormatKey.
	Format    = 2
	FormatKey = "format"
	// DefaultsKey gives, in a migrated file, the format whose defaults it has.
	DefaultsKey = "defaults"

	// The TOML parser's time grows with the square of the nesting, which these three bound.
	maxFileBytes = 64 << 10
	maxLineBytes = 4096
	maxBraces    = 256
)

// A Document is a settings file with the place of each key in it. It never changes: an edit gives another.
type Document struct {
	path, text string
	entries    []entry // key = value
	headers    []entry // [section], and section = { }
}

type entry struct {
	key        string // in full, in lower case
	table      string // the part of key that a header or an inline table gives
	inline     bool   // within { }
	line       int
	keyStart   int // in the text
	start, end int // of the value, or of the header's name
	value      any
}

func (d *Document) errorAt(line int, message string, arguments ...any) error {
	return fmt.Errorf("%s:%d: %s", d.path, line, fmt.Sprintf(message, arguments...))
}

// lineOf finds the line of the setting at fault, or else of another that its problem names.
func (d *Document) lineOf(problem *SettingError) int {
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

// ReadDocument reads a settings file, and checks only its syntax and its format.
func ReadDocument(path string) (*Document, error) {
	file, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return ParseDocument(path, string(text))
}

// ParseDocument is ReadDocument for text that has been read.
func ParseDocument(path, text string) (*Document, error) {
	d := &Document{path: path, text: text}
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
	if err := d.locate(text); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, d.checkFormat()
}

// Values returns what the file gives, unchecked, by keys in lower case.
func (d *Document) Values() map[string]any {
	given := make(map[string]any, len(d.entries))
	for _, e := range d.entries {
		given[e.key] = e.value
	}
	return given
}

// Version returns the number under FormatKey or DefaultsKey, or 0 if the file has none.
func (d *Document) Version(key string) int {
	version, _ := d.Values()[key].(int64)
	return int(version)
}

func (d *Document) checkFormat() error {
	for _, e := range d.entries {
		if e.key != FormatKey && e.key != DefaultsKey {
			continue
		}
		switch version, _ := e.value.(int64); {
		case version > Format:
			return d.errorAt(e.line, "the file has format %d, and this ddro reads up to format %d: upgrade ddro", version, Format)
		case version < 1:
			return d.errorAt(e.line, "%s must be from 1 to %d, not %s", e.key, Format, describe(e.value))
		}
	}
	return nil
}

// locate records where the headers and the entries stand in source, which is valid TOML.
func (d *Document) locate(source string) error {
	var parser unstable.Parser
	parser.Reset([]byte(source))
	table := ""
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			d.addEntry(source, node, table, false)
			continue
		}
		header := keyOf(source, node, "")
		d.headers, table = append(d.headers, header), header.key
	}
	return parser.Error()
}

func (d *Document) addEntry(source string, node *unstable.Node, table string, inline bool) {
	e := keyOf(source, node, table)
	e.start = len(source) - len(strings.TrimLeft(source[e.end:], " \t="))
	e.end = int(node.Raw.Offset + node.Raw.Length)
	if node.Value().Kind == unstable.InlineTable && isSection(e.key) {
		e.inline = true
		d.headers = append(d.headers, e)
		children := node.Value().Children()
		for children.Next() {
			d.addEntry(source, children.Node(), e.key, true)
		}
		return
	}
	var decoded map[string]any
	_, _ = toml.Decode("value = "+source[e.start:e.end], &decoded) // no setting accepts the nil of a failure
	e.inline, e.value = inline, decoded["value"]
	d.entries = append(d.entries, e)
}

// keyOf returns an entry that spans a node's key, which may be dotted or quoted.
func keyOf(source string, node *unstable.Node, table string) entry {
	e := entry{key: table, table: table, start: len(source)}
	parts := node.Key()
	for parts.Next() {
		part := parts.Node()
		e.key = joinKey(e.key, strings.ToLower(string(part.Data)))
		e.start, e.end = min(e.start, int(part.Raw.Offset)), int(part.Raw.Offset+part.Raw.Length)
	}
	e.keyStart, e.line = e.start, 1+strings.Count(source[:e.start], "\n")
	return e
}
