package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// Job is the Slurm job that holds a run, as Slurm last described it. Its ID is empty if there is none.
type Job struct {
	ID      string `json:"id"`                // "12", or "12_3" in a job array
	Cluster string `json:"cluster,omitempty"` // where it is not the default one
	Owner   int    `json:"owner"`             // the user id that submitted it
	State   string `json:"state"`             // in Slurm's words: PENDING, RUNNING
	Reason  string `json:"reason,omitempty"`  // why it is pending
	Node    string `json:"node,omitempty"`
}

// String reads "job 12_3 pending (Dependency)" or "job 12 running on node7".
func (j Job) String() string {
	if j.ID == "" {
		return ""
	}
	text := "job " + j.ID + " " + strings.ToLower(j.State)
	if j.Node != "" {
		text += " on " + j.Node
	}
	if j.Reason != "" {
		text += " (" + j.Reason + ")"
	}
	return text
}

type jobRecord struct {
	Format int `json:"format"`
	Job
}

// Job returns the job that holds the run.
func (r *Run) Job() (Job, error) {
	path := r.path(jobFile)
	data, err := readSmall(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Job{}, nil
	} else if err != nil {
		return Job{}, err
	}
	var record jobRecord
	if err := json.Unmarshal(data, &record); record.Format > format {
		return Job{}, checkFormat(path, record.Format, format)
	} else if err != nil || record.ID == "" || strings.Trim(record.ID, "0123456789_") != "" {
		return Job{}, fmt.Errorf("%s is damaged: delete it, and cancel the run's job with scancel", path)
	}
	return record.Job, nil
}

// SetJob records the job that holds the run, or with the zero Job that none does.
func (r *Run) SetJob(job Job) error {
	if job.ID == "" {
		return removeIfPresent(r.path(jobFile))
	}
	return writeJSON(r.path(jobFile), jobRecord{format, job})
}

// Lose marks a run as failed because its job has ended and left it unfinished. A run that is done,
// is being trained or has a failure of its own is left as it is.
func (r *Run) Lose(why string) error {
	err := r.mark(Event{Kind: lost, Text: why}, func(logged State) bool { return logged != Done && logged != Broken })
	if errors.Is(err, ErrBusy) {
		return nil
	}
	return err
}
