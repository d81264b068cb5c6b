package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
)

const commitsFile = "commits.json"

type commitsRecord struct {
	Format  int               `json:"format"`
	Commits map[string]string `json:"commits"`
}

// Commits gives the commit at which the run read each repository on the Hugging Face hub. It is nil if
// the run has recorded none.
func (r *Run) Commits() (map[string]string, error) {
	path := r.path(commitsFile)
	data, err := readSmall(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var record commitsRecord
	if err := json.Unmarshal(data, &record); err != nil {
		return nil, fmt.Errorf("%s is damaged: delete it to go on with the models and files that are cached now", path)
	}
	return record.Commits, checkFormat(path, record.Format, format)
}

// SetCommits records them.
func (r *Run) SetCommits(commits map[string]string) error {
	return writeJSON(r.path(commitsFile), commitsRecord{format, commits})
}
