package records

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ddro/internal/textfile"
)

var (
	opensJSON   = regexp.MustCompile(`^\s*(\{|\[\s*(\{|\]|$))`)
	wholeNumber = regexp.MustCompile(`^(-?\d+)\.0+$`)
)

func isJSON(path string, opening []textfile.Line) bool {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
	return extension == ".jsonl" || extension == ".ndjson" || extension == ".json" || opensJSON.MatchString(opening[0].Text)
}

func (r *reader) readJSON(opening []textfile.Line) (string, error) {
	first := strings.TrimSpace(opening[0].Text)
	if isArray := first[0] == '['; isArray || first == "{" {
		return "JSON", r.readValues(isArray)
	}
	for line, more := r.lines.next(); more; line, more = r.lines.next() {
		text := strings.TrimSpace(line.Text)
		if text == "" {
			continue
		}
		var object map[string]json.RawMessage
		if err := json.Unmarshal([]byte(text), &object); err != nil {
			return "", r.lines.at(line.Number, r.badJSON(err))
		}
		if err := r.emitObject(line.Number, object); err != nil {
			return "", err
		}
	}
	return "JSON Lines", nil
}

// readValues reads an array of objects, or objects that are each spread over several lines.
func (r *reader) readValues(isArray bool) error {
	stream := &lineStream{lines: r.lines}
	decoder := json.NewDecoder(stream)
	fail := func(err error) error { return r.lines.at(stream.line, r.badJSON(err)) }
	if isArray {
		if _, err := decoder.Token(); err != nil {
			return fail(err)
		}
	}
	for decoder.More() {
		stream.taken = 0
		var object map[string]json.RawMessage
		if err := decoder.Decode(&object); err != nil {
			return fail(err)
		}
		if err := r.emitObject(stream.line, object); err != nil {
			return err
		}
	}
	if isArray {
		if _, err := decoder.Token(); err != nil {
			return fail(errors.New("the array is not closed"))
		}
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return fail(errors.New("something follows the last object"))
	}
	return nil
}

func (r *reader) badJSON(err error) error {
	var wrongType *json.UnmarshalTypeError
	if errors.As(err, &wrongType) {
		err = fmt.Errorf("found a JSON %s", wrongType.Value)
	}
	return fmt.Errorf(`%w; write each %s as one JSON object, such as {"id": "1", "text": "…"}`, err, r.schema.Noun)
}

func (r *reader) emitObject(line int, object map[string]json.RawMessage) error {
	liftURL(object)
	names := slices.Sorted(maps.Keys(object))
	c := r.choose(names)
	if c.id < 0 {
		return r.lines.at(line, fmt.Errorf("no field holds the id, among %.40q; call it %s", names[:min(len(names), 10)], oneOf(r.schema.ID)))
	}
	if c.text < 0 && c.title < 0 {
		return r.lines.at(line, fmt.Errorf("no field holds the text, among %.40q; call it %s", names[:min(len(names), 10)], oneOf(r.schema.Text)))
	}
	values := make([]string, len(names))
	for i, name := range names {
		if !c.has(i) {
			continue
		}
		var ok bool
		values[i], ok = scalar(object[name])
		if !ok {
			return r.lines.at(line, fmt.Errorf("%q is %.40q; make it a string or a number", name, object[name]))
		}
	}
	return r.emit(line, c, values)
}

// liftURL finds the URL where several BEIR collections keep it, under "metadata".
func liftURL(object map[string]json.RawMessage) {
	var metadata struct{ URL json.RawMessage }
	if object["url"] == nil && object["metadata"] != nil && json.Unmarshal(object["metadata"], &metadata) == nil &&
		bytes.HasPrefix(metadata.URL, []byte(`"`)) {
		object["url"] = metadata.URL
	}
}

// scalar keeps a number's digits, so that a long id survives, but drops the ".0" that data frames add.
func scalar(raw json.RawMessage) (text string, ok bool) {
	switch raw[0] {
	case '{', '[', 't', 'f':
		return "", false
	case 'n':
		return "", true
	case '"':
		if bytes.IndexByte(raw, '\\') < 0 {
			return string(raw[1 : len(raw)-1]), true
		}
		err := json.Unmarshal(raw, &text)
		return text, err == nil
	}
	return wholeNumber.ReplaceAllString(string(raw), "$1"), true
}

// lineStream hands a decoder one line at a time, so that line is where the decoder has got to.
type lineStream struct {
	lines *lines
	rest  string
	line  int
	taken int // bytes of the current record
}

func (s *lineStream) Read(p []byte) (int, error) {
	if s.taken > textfile.MaxLine {
		return 0, errTooLong
	}
	if s.rest == "" {
		line, more := s.lines.next()
		if !more {
			return 0, io.EOF
		}
		s.rest, s.line = line.Text+"\n", line.Number
	}
	n := copy(p, s.rest)
	s.rest = s.rest[n:]
	s.taken += n
	return n, nil
}
