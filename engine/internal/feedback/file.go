package feedback

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"ddro/engine/diagnosis"
	"ddro/internal/textfile"
)

const (
	// FileName is that of a workspace's feedback.
	FileName = "feedback.jsonl"
	format   = 1
)

type line struct {
	Format int `json:"format"`
	diagnosis.Feedback
	Documents string `json:"documents,omitempty"`
}

// Read gives a file's entries, oldest first. An absent file has none.
func Read(path string) (entries []diagnosis.Feedback, err error) {
	file, err := textfile.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	for text, err := range file.Lines() {
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(text.Text) == "" {
			continue
		}
		entry, err := parse(text.Text)
		if err != nil {
			return nil, fmt.Errorf(`%s, line %d: %w; a line reads like {"query": "largest moon", "doc": "ganymede"}`, path, text.Number, err)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// parse refuses a key that it does not know, which the next Write would lose.
func parse(text string) (diagnosis.Feedback, error) {
	var l line
	err := json.Unmarshal([]byte(text), &l)
	if l.Format > format {
		return diagnosis.Feedback{}, fmt.Errorf("it has format %d, and this ddro reads up to %d: upgrade ddro", l.Format, format)
	} else if err != nil {
		return diagnosis.Feedback{}, err
	}
	strict := json.NewDecoder(strings.NewReader(text))
	strict.DisallowUnknownFields()
	if err := strict.Decode(&l); err != nil {
		return diagnosis.Feedback{}, err
	}
	l.Feedback.Documents = l.Documents
	return l.Feedback, l.Check()
}

// Write replaces the file, atomically.
func Write(path string, entries []diagnosis.Feedback) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, entry := range entries {
		if err := encoder.Encode(line{format, entry, entry.Documents}); err != nil {
			return err
		}
	}
	return renameio.WriteFile(path, text.Bytes(), 0o666, renameio.WithTempDir(filepath.Dir(path)))
}
