// Package slurm hands runs to a Slurm cluster, one job a run, through Slurm's own commands. Slurm
// orders, pre-empts and restarts the jobs. All that a job shares with its submitter is the run's
// folder.
package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"ddro/engine/run"
)

// logFolder, in a workspace, holds what the jobs print.
const logFolder = "slurm"

// Log is the file that a job prints to.
func Log(workspace string, job run.Job) string {
	return filepath.Join(workspace, logFolder, job.ID+".log")
}

// command runs one of Slurm's programs and returns what it printed.
func command(ctx context.Context, input, program string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return interferes(program, variable) })
	switch err := cmd.Run(); {
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%w: run this on the cluster's login node", err)
	case err != nil && stderr.Len() > 0:
		return "", fmt.Errorf("%s failed: %s", program, strings.TrimSpace(stderr.String()))
	case err != nil:
		return "", fmt.Errorf("%s failed: %w", program, err)
	}
	return stdout.String(), nil
}

// interferes reports whether one of the user's variables would hide jobs from us, or make jobs that we cannot follow.
// A shell under srun has its own CPUs' binding, which a job's srun would try to keep.
func interferes(program, variable string) bool {
	prefixes := []string{"SQUEUE_", "SCANCEL_", "SACCT_", "SLURM_TIME_FORMAT=", "SLURM_CLUSTERS="}
	if program == "sbatch" {
		prefixes = []string{"SBATCH_ARRAY_INX=", "SBATCH_WAIT=", "SBATCH_ERROR=", "SLURM_CPU_BIND"}
	}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}

func onCluster(name string, args ...string) []string {
	if name == "" {
		return args
	}
	return append([]string{"--clusters=" + name}, args...)
}

// CancelCommand is what a user would type. Without its cluster, an id may mean another job.
func CancelCommand(job run.Job) string {
	return "scancel " + strings.Join(onCluster(job.Cluster, job.ID), " ")
}

// Cancel cancels the run's job, if it has one. A running trainer saves first.
func Cancel(ctx context.Context, r *run.Run) error {
	job, err := r.Job()
	if job.ID == "" {
		return err
	}
	if _, err := command(ctx, "", "scancel", onCluster(job.Cluster, job.ID)...); err != nil {
		return fmt.Errorf("cancelling job %s of run %s: %w", job.ID, r.ID, err)
	}
	return replace(r, job.ID, run.Job{})
}

// replace rewrites the record of job id, unless the run has been withdrawn or submitted anew meanwhile.
func replace(r *run.Run, id string, job run.Job) error {
	recorded, err := r.Job()
	if err != nil || recorded.ID != id || recorded == job {
		return err
	}
	return r.SetJob(job)
}
