package slurm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"ddro/engine/run"
)

// ended holds the states that a job does not leave.
var ended = []string{"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}

// Check brings the runs' records of their jobs up to date, with one squeue a cluster, and one sacct
// if that has forgotten some. A run whose job has ended and left it unfinished is marked as stopped or failed.
//
// It leaves alone what it cannot know about: other users' jobs, which a site may hide, and all jobs
// on a host without squeue.
func Check(ctx context.Context, workspace string, runs []*run.Run) error {
	var problems []error
	held, ids := map[*run.Run]run.Job{}, map[string][]string{}
	for _, r := range runs {
		job, err := r.Job()
		problems = append(problems, err)
		if job.ID != "" && job.Owner == os.Getuid() {
			held[r], ids[job.Cluster] = job, append(ids[job.Cluster], job.ID)
		}
	}
	for cluster := range ids {
		queue, err := squeue(ctx, cluster, ids[cluster])
		if errors.Is(err, exec.ErrNotFound) {
			break
		} else if err != nil {
			return err
		}
		forgotten := slices.DeleteFunc(ids[cluster], func(id string) bool { return queue[id].State != "" })
		maps.Copy(queue, sacct(ctx, cluster, forgotten))
		if err := ctx.Err(); err != nil {
			return err
		}
		for r, job := range held {
			if job.Cluster != cluster {
				continue
			}
			now := queue[job.ID]
			job.State, job.Reason, job.Node = now.State, now.Reason, now.Node
			if job.State == "" || slices.Contains(ended, job.State) {
				problems = append(problems, settle(workspace, r, job))
			} else {
				problems = append(problems, replace(r, job.ID, job))
			}
		}
	}
	return errors.Join(problems...)
}

// squeue describes those of the jobs that Slurm still remembers.
func squeue(ctx context.Context, cluster string, ids []string) (map[string]run.Job, error) {
	// An array is asked for whole: its tasks share one record until they start.
	wanted := make([]string, len(ids))
	for i, id := range ids {
		wanted[i], _, _ = strings.Cut(id, "_")
	}
	slices.Sort(wanted)
	out, err := command(ctx, "", "squeue", onCluster(cluster, "--noheader", "--all", "--array", "--states=all",
		"--format=%i|%T|%N|%r", "--jobs="+strings.Join(slices.Compact(wanted), ","))...)
	if err != nil && !strings.Contains(err.Error(), "Invalid job id") {
		return nil, err
	}
	queue := map[string]run.Job{}
	for line := range strings.Lines(out) {
		if fields := strings.SplitN(strings.TrimSpace(line), "|", 4); len(fields) == 4 {
			queue[fields[0]] = run.Job{State: fields[1], Node: fields[2], Reason: strings.TrimSuffix(fields[3], "None")}
		}
	}
	return queue, nil
}

// sacct gives the last state of jobs that have left the queue, as they do five minutes after their end.
// It gives nothing on a cluster that keeps no accounts, where the command fails.
func sacct(ctx context.Context, cluster string, ids []string) map[string]run.Job {
	if len(ids) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	out, _ := command(ctx, "", "sacct", onCluster(cluster, "--noheader", "--parsable2", "--format=JobID,State", "--jobs="+strings.Join(ids, ","))...)
	jobs := map[string]run.Job{}
	for line := range strings.Lines(out) {
		id, state, _ := strings.Cut(strings.TrimSpace(line), "|")
		id, step, _ := strings.Cut(id, ".")
		state, _, _ = strings.Cut(state, " ") // as in "CANCELLED by 1000"
		// A job's steps follow it, and a kill for memory may show only in the step that it hit.
		if slices.Contains(ids, id) && (step == "" && slices.Contains(ended, state) || state == "OUT_OF_MEMORY") {
			jobs[id] = run.Job{State: state}
		}
	}
	return jobs
}

// settle records in a run how its job ended, and clears the job. One that Slurm has forgotten has no State.
func settle(workspace string, r *run.Run, job run.Job) error {
	if recorded, err := r.Job(); recorded.ID != job.ID {
		return err
	}
	log := Log(workspace, job)
	why := fmt.Sprintf("Slurm job %s ended as %s", job.ID, job.State)
	switch {
	case job.Reason == "DependencyNeverSatisfied":
		why = fmt.Sprintf("Slurm job %s never started, because a run that it waited for did not finish", job.ID)
	case job.State == "":
		why = fmt.Sprintf("Slurm job %s has left the queue", job.ID)
	case job.State == "CANCELLED":
		return errors.Join(r.Cancel(), replace(r, job.ID, run.Job{}))
	}
	if line := lastLine(log); line != "" {
		why += fmt.Sprintf("; %s ends: %s", log, line)
	}
	if err := r.Lose(why); err != nil {
		return err
	}
	return replace(r, job.ID, run.Job{})
}

// exitReport is what srun adds after a task's own last words.
var exitReport = regexp.MustCompile(`(?m)^srun: error: .*: Exited with exit code \d+$`)

func lastLine(path string) string {
	const tailBytes = 1000
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	// A shorter file refuses the seek, and is read from its start.
	_, _ = file.Seek(-tailBytes, io.SeekEnd)
	tail, _ := io.ReadAll(io.LimitReader(file, tailBytes))
	text := strings.TrimSpace(exitReport.ReplaceAllString(string(tail), ""))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
