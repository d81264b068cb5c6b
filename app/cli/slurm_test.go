package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ddro/engine/run"
)

// standIns puts scripts on PATH in place of Slurm's commands, and returns their folder.
func standIns(t *testing.T, scripts map[string]string) string {
	bin := t.TempDir()
	for name, script := range scripts {
		ok(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o777))
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	return bin
}

func TestTheCommandsOfSubmittedJobsTrainTheirRuns(t *testing.T) {
	bin := standIns(t, map[string]string{
		"sbatch": `printf '%s\n' "$*" >>"$0.calls"; wc -l <"$0.calls" | tr -d ' '`,
		"squeue": `printf '%s|PENDING||Priority\n' 1 2_0 2_1`,
	})
	tune := []string{"-C", workspace(t, kitchen), "tune", "--beta", "0.1,0.2", "--set", "seed=7"}
	contains(t, succeed(t, append(tune, "--slurm")...).stdout, "job 1 pending", "job 2_1 pending")
	fail(t, 1, "scancel 1", tune...)
	if r := succeed(t, tune[0], tune[1], "train", "--queue"); strings.Contains(r.stderr, "starting") {
		t.Fatalf("the local queue took a submitted run: %v", r)
	}

	calls := strings.Split(read(t, bin, "sbatch.calls"), "\n")
	for _, task := range []struct{ call, job, index string }{{calls[0], "1", ""}, {calls[1], "2", "1"}, {calls[1], "2", "0"}} {
		t.Setenv("SLURM_JOB_ID", task.job)
		t.Setenv("SLURM_ARRAY_JOB_ID", task.job)
		t.Setenv("SLURM_ARRAY_TASK_ID", task.index)
		args := strings.Fields(task.call)
		contains(t, succeed(t, args[slices.Index(args, jobCommandName):]...).stderr, "done in")
	}
	if r := succeed(t, tune...); strings.Contains(r.stderr, "starting") {
		t.Errorf("the jobs left work to do: %v", r)
	}
}

func TestAJobThatAsksForAGPUMustUseIt(t *testing.T) {
	bin := standIns(t, map[string]string{"sbatch": `printf '%s\n' "$*" >>"$0.calls"; wc -l <"$0.calls" | tr -d ' '`})
	contains(t, succeed(t, "-C", workspace(t, kitchen), "train", "--slurm", "--set", "device=auto").stdout, "ask for no GPU")
	succeed(t, "-C", workspace(t, kitchen), "train", "--slurm", "--set", "device=auto", "--set", "slurm.gpus=1")
	contains(t, read(t, bin, "sbatch.calls"), "--gres=gpu:1", "--set device=cuda")
}

func TestRunsThatSlurmRefusesLeaveTheQueue(t *testing.T) {
	standIns(t, map[string]string{"sbatch": "echo 'Invalid account' >&2; exit 1"})
	dir := workspace(t, kitchen)
	fail(t, 1, "Invalid account", "-C", dir, "train", "--slurm")
	runs, err := run.List(filepath.Join(dir, "runs"))
	ok(t, err)
	if len(runs) != 3 {
		t.Fatalf("there are %d runs", len(runs))
	}
	for _, r := range runs {
		if h, err := r.History(); err != nil || h.State != run.Halted {
			t.Errorf("%s is %s, %v", r.ID, h.State, err)
		}
	}
}
