package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ddro/engine/config"
	"ddro/engine/run"
)

// Cluster says how a workspace's runs become jobs.
type Cluster struct {
	Workspace string // an absolute path that every node sees
	Settings  config.Slurm
	// Command, followed by run IDs, calls Serve on a node.
	Command []string
}

// check returns the user's options, or why no job could run.
func (c Cluster) check() (options, error) {
	if strings.Contains(c.Workspace, `\`) {
		return nil, fmt.Errorf("sbatch cannot write a job's output under %s: rename the folder that has a backslash", c.Workspace)
	}
	o, err := parseOptions(c.Settings.Options)
	if err != nil {
		return nil, err
	}
	return o.withGPUs(c.Settings.GPUs), errors.Join(o.checkTime(c.Settings), o.checkGPUs(c.Settings))
}

// script holds no text of the user's: the command comes as its arguments.
// Since Slurm 22.05, srun does not take the job's CPUs a task unless it is told.
const script = `#!/bin/sh
[ -z "$SLURM_CPUS_PER_TASK" ] || export SRUN_CPUS_PER_TASK="$SLURM_CPUS_PER_TASK"
exec "$@"
`

// sbatch submits one job, or for several runs a job array, that starts once the jobs in after have succeeded.
// The user's options come first, because the last mention of an option wins.
func (c Cluster) sbatch(ctx context.Context, user options, runs []*run.Run, after []string) ([]run.Job, error) {
	args := slices.Concat(user, c.ownOptions(runs, after), []string{"/dev/stdin"}, launcher(c.Settings), c.Command)
	for _, r := range runs {
		args = append(args, r.ID)
	}
	if err := os.MkdirAll(filepath.Join(c.Workspace, logFolder), 0o777); err != nil {
		return nil, err
	}
	// It is never cancelled: an interrupted sbatch may submit a job whose id we then lack.
	out, err := command(context.WithoutCancel(ctx), script, "sbatch", args...)
	if err != nil {
		return nil, err
	}
	receipt := submission.FindStringSubmatch(out)
	if receipt == nil {
		return nil, fmt.Errorf("sbatch gave no job id, but %.200q", out)
	}
	jobs := make([]run.Job, len(runs))
	for i := range jobs {
		jobs[i] = run.Job{ID: receipt[1], Cluster: receipt[2], Owner: os.Getuid(), State: "PENDING"}
		if len(runs) > 1 {
			jobs[i].ID += "_" + strconv.Itoa(i)
		}
	}
	return jobs, nil
}

// submission is sbatch's "id" or "id;cluster", among whatever a site's plugins print.
var submission = regexp.MustCompile(`(?m)^(\d+)(?:;(\S+))?$`)

func (c Cluster) ownOptions(runs []*run.Run, after []string) []string {
	s, name, log := c.Settings, runs[0].Name, "%j.log"
	options := []string{
		"--parsable", "--requeue", "--open-mode=append", "--chdir=" + c.Workspace,
		fmt.Sprintf("--signal=B:USR1@%d", graceSeconds(s)),
	}
	options = append(options, taskOptions(s)...)
	add := func(wanted bool, format string, value any) {
		if wanted {
			options = append(options, fmt.Sprintf(format, value))
		}
	}
	if len(runs) > 1 {
		name, log = "tune", "%A_%a.log"
		tasks := "0-" + strconv.Itoa(len(runs)-1)
		if s.Parallel > 0 {
			tasks += "%" + strconv.Itoa(s.Parallel)
		}
		options = append(options, "--array="+tasks)
	}
	if len(after) > 0 {
		options = append(options, "--dependency=afterok:"+strings.Join(after, ":"), "--kill-on-invalid-dep=yes")
	}
	add(s.Partition != "", "--partition=%s", s.Partition)
	add(s.CPUs > 0, "--cpus-per-task=%d", s.CPUs)
	add(s.Time != "", "--time=%s", s.Time)
	return append(options, "--job-name=ddro-"+name,
		"--output="+filepath.Join(strings.ReplaceAll(c.Workspace, "%", "%%"), logFolder, log))
}
