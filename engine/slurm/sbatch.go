package slurm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"ddro/engine/config"
	"ddro/engine/run"
)

const (
	defaultGraceSeconds = 120
	// signalSlack is how much earlier than asked Slurm may send a signal.
	signalSlack = time.Minute
)

// Cluster says how a workspace's runs become jobs.
type Cluster struct {
	Workspace string // an absolute path that every node sees
	Settings  config.Slurm
	// Command, followed by run IDs, calls Serve on a node.
	Command []string
}

func (c Cluster) graceSeconds() int { return cmp.Or(c.Settings.GraceSeconds, defaultGraceSeconds) }

func (c Cluster) check() error {
	if strings.ContainsFunc(c.Settings.Options, unicode.IsControl) {
		return &config.SettingError{Key: "slurm.options", Problem: "must be one line of options, with spaces between them"}
	}
	if limit := c.Settings.Time; limit != "" {
		duration, ok := parseTime(limit)
		if !ok {
			return &config.SettingError{Key: "slurm.time", Problem: fmt.Sprintf("must be minutes, hours:minutes:seconds or days-hours:minutes, not %.60q", limit)}
		}
		if duration > 0 && duration <= time.Duration(c.graceSeconds())*time.Second+signalSlack {
			return &config.SettingError{Key: "slurm.time", Problem: fmt.Sprintf(
				"leaves no time to train: Slurm reads %q as %s, and it must be more than a minute over slurm.grace_seconds, %d", limit, duration, c.graceSeconds())}
		}
	}
	if strings.Contains(c.Workspace, `\`) {
		return fmt.Errorf("sbatch cannot write a job's output under %s: rename the folder that has a backslash", c.Workspace)
	}
	return nil
}

var timeLimit = regexp.MustCompile(`^(?:(\d{1,4})-)?(\d{1,7})(?::(\d{1,7}))?(?::(\d{1,7}))?$`)

// parseTime reads sbatch's spellings of a time limit. Zero is no limit.
func parseTime(text string) (time.Duration, bool) {
	if strings.EqualFold(text, "unlimited") || strings.EqualFold(text, "infinite") {
		return 0, true
	}
	parts := timeLimit.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	units := []float64{86400, 3600, 60, 1}
	if parts[1] == "" && parts[4] == "" {
		units = []float64{0, 60, 1, 0}
	}
	seconds := 0.0
	for i, unit := range units {
		number, _ := strconv.ParseFloat(cmp.Or(parts[i+1], "0"), 64)
		seconds += number * unit
	}
	return time.Duration(min(seconds, 1e9)) * time.Second, true
}

// sbatch submits one job, or for several runs a job array, that starts once the jobs in after have succeeded.
func (c Cluster) sbatch(ctx context.Context, runs []*run.Run, after []string) ([]run.Job, error) {
	// The script holds no text of the user's but a comment: the command comes as its arguments.
	script := "#!/bin/sh\n#SBATCH " + c.Settings.Options + "\nexec \"$@\"\n"
	args := slices.Concat(c.options(runs, after), []string{"/dev/stdin"}, c.Command)
	for _, r := range runs {
		args = append(args, r.ID)
	}
	if err := os.MkdirAll(filepath.Join(c.Workspace, logFolder), 0o777); err != nil {
		return nil, err
	}
	// An sbatch that is interrupted may leave a job that no run knows of.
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

func (c Cluster) options(runs []*run.Run, after []string) []string {
	s, name, log := c.Settings, runs[0].Name, "%j.log"
	options := []string{
		"--parsable", "--ntasks=1", "--requeue", "--open-mode=append", "--chdir=" + c.Workspace,
		fmt.Sprintf("--signal=B:USR1@%d", c.graceSeconds()),
	}
	add := func(wanted bool, format string, value any) {
		if wanted {
			options = append(options, fmt.Sprintf(format, value))
		}
	}
	if len(runs) > 1 {
		name, log = "tune", "%A_%a.log"
		add(true, "--array=0-%d", len(runs)-1)
		if s.Parallel > 0 {
			options[len(options)-1] += "%" + strconv.Itoa(s.Parallel)
		}
	}
	if len(after) > 0 {
		options = append(options, "--dependency=afterok:"+strings.Join(after, ":"), "--kill-on-invalid-dep=yes")
	}
	add(s.Partition != "", "--partition=%s", s.Partition)
	add(s.GPUs > 0, "--gres=gpu:%d", s.GPUs)
	add(s.CPUs > 0, "--cpus-per-task=%d", s.CPUs)
	add(s.Time != "", "--time=%s", s.Time)
	return append(options, "--job-name=ddro-"+name,
		"--output="+filepath.Join(strings.ReplaceAll(c.Workspace, "%", "%%"), logFolder, log))
}
