// Package history keeps the questions asked in a workspace from one start of the workbench to the next.
package history

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"ddro/views"
)

type file struct {
	Format    int           `json:"format"`
	Questions views.History `json:"questions"`
}

const format = 1

func path(workspace string) string { return filepath.Join(workspace, "cache", "history.json") }

// Load returns a workspace's history. Like the rest of the cache, one that is missing or unreadable starts afresh.
func Load(workspace string) views.History {
	var saved file
	text, err := os.ReadFile(path(workspace))
	if err != nil || json.Unmarshal(text, &saved) != nil || saved.Format != format {
		return nil
	}
	return saved.Questions[max(len(saved.Questions)-views.MaxHistory, 0):]
}

// Save adds questions to what is on disk, since another workbench may have saved its own meanwhile.
// Only the user can read the file.
func Save(workspace string, questions views.History) error {
	text, err := json.Marshal(file{format, Load(workspace).With(questions...)})
	if err != nil {
		return err
	}
	dir := filepath.Dir(path(workspace))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".history-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.Write(text)
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path(workspace))
}
