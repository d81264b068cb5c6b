package slurm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ddro/engine/run"
)

func TestCheckTellsWhatBecameOfEachJob(t *testing.T) {
	s := newSite(t)
	t.Setenv("SQUEUE_PARTITION", "mine")
	stopped := []run.Event{{Kind: run.Stopped}}
	cases := []struct {
		id, squeue, log string
		attempt         []run.Event
		state           run.State
		job, failure    string
	}{
		{id: "1_0", squeue: "PENDING||Dependency", state: run.Queued, job: "job 1_0 pending (Dependency)"},
		{id: "1_1", squeue: "RUNNING|node7|None", state: run.Queued, job: "job 1_1 running on node7"},
		{id: "2", squeue: "PENDING||BeginTime", attempt: stopped, state: run.Queued, job: "job 2 pending (BeginTime)"},
		{id: "3", squeue: "COMPLETED|node7|None", attempt: []run.Event{{Kind: run.Finished}}, state: run.Done},
		{id: "4", squeue: "CANCELLED||None", state: run.Halted},
		{id: "5", squeue: "CANCELLED|node7|None", attempt: stopped, state: run.Halted},
		{id: "6", squeue: "CANCELLED||DependencyNeverSatisfied", state: run.Broken, failure: "waited for did not finish"},
		{id: "7", squeue: "OUT_OF_MEMORY|node7|OutOfMemory", attempt: []run.Event{{Kind: run.Stepped, Step: 1}}, state: run.Broken, failure: "job 7 ended as OUT_OF_MEMORY"},
		{id: "8", squeue: "FAILED|node7|NonZeroExitCode", attempt: []run.Event{{Kind: run.Failed, Text: "NaN"}}, state: run.Broken, failure: "NaN"},
		{id: "9", squeue: "FAILED|node7|NonZeroExitCode", log: "libtorch.so: no such file\n", state: run.Broken, failure: "9.log ends: libtorch.so: no such file"},
		{id: "10", log: strings.Repeat("step\n", 999) + "last words\n\n", state: run.Broken, failure: "10.log ends: last words"},
		{id: "11", log: "no GPU\nsrun: error: node7: tasks 0-1: Exited with exit code 1\n", state: run.Broken, failure: "11.log ends: no GPU"},
	}
	s.ok(os.Mkdir(filepath.Join(s.Workspace, "slurm"), 0o777))
	var runs []*run.Run
	var queue string
	for _, c := range cases {
		r := s.held("job"+c.id, c.id)
		runs = append(runs, r)
		if c.attempt != nil {
			s.attempt(r, c.attempt...)
		}
		if c.squeue != "" {
			queue += c.id + "|" + c.squeue + "\n"
		}
		s.ok(os.WriteFile(filepath.Join(s.Workspace, "slurm", c.id+".log"), []byte(c.log), 0o666))
	}
	s.answer("squeue.out", queue)
	s.ok(Check(t.Context(), s.Workspace, runs))
	for i, c := range cases {
		s.expect(runs[i], c.state, c.job, c.failure)
	}
	if calls := s.calls("squeue"); len(calls) != 1 {
		t.Errorf("squeue was called as %q", calls)
	}
}

func TestAccountingKeepsTheVerdictOfAForgottenJob(t *testing.T) {
	s := newSite(t)
	t.Setenv("SLURM_CLUSTERS", "elsewhere")
	runs := []*run.Run{s.held("live", "1"), s.held("memory", "2"), s.held("step", "3_1"), s.held("cancelled", "4"), s.held("lagging", "5")}
	s.answer("squeue.out", "1|RUNNING|node7|None\n")
	s.answer("sacct.out", "2|OUT_OF_MEMORY\n2.extern|COMPLETED\n3_1|FAILED\n3_1.batch|OUT_OF_MEMORY\n4|CANCELLED by 1000\n5|RUNNING\n")
	s.ok(Check(t.Context(), s.Workspace, runs))
	s.expect(runs[0], run.Queued, "job 1 running on node7", "")
	s.expect(runs[1], run.Broken, "", "job 2 ended as OUT_OF_MEMORY")
	s.expect(runs[2], run.Broken, "", "job 3_1 ended as OUT_OF_MEMORY")
	s.expect(runs[3], run.Halted, "", "")
	s.expect(runs[4], run.Broken, "", "job 5 has left the queue")
	s.ok(Check(t.Context(), s.Workspace, runs))
	if calls := s.calls("sacct"); len(calls) != 1 || !slices.Contains(calls[0], "--jobs=2,3_1,4,5") {
		t.Errorf("sacct was called as %q", calls)
	}
}

func TestSilenceFromSlurmIsNotAVanishedJob(t *testing.T) {
	s := newSite(t)
	r, others := s.held("mine", "1"), s.run("theirs", run.SFT, nil)
	s.ok(others.SetJob(run.Job{ID: "2", Owner: os.Getuid() + 1, State: "PENDING"}))
	runs, path := []*run.Run{r, others}, os.Getenv("PATH")

	s.answer("squeue.err", "slurm_load_jobs error: Unable to contact slurm controller\n")
	if err := Check(t.Context(), s.Workspace, runs); err == nil {
		t.Error("an unreachable controller went unreported")
	}
	t.Setenv("PATH", t.TempDir())
	s.ok(Check(t.Context(), s.Workspace, runs))
	s.expect(r, run.Queued, "job 1 pending", "")

	t.Setenv("PATH", path)
	s.answer("squeue.err", "slurm_load_jobs error: Invalid job id specified\n")
	s.answer("sacct.err", "Slurm accounting storage is disabled\n")
	s.ok(Check(t.Context(), s.Workspace, runs))
	s.expect(r, run.Broken, "", "job 1 has left the queue")
	s.expect(others, run.Queued, "job 2 pending", "")
}

func TestRunsWithoutJobsCallNothing(t *testing.T) {
	s := newSite(t)
	r := s.run("sft", run.SFT, nil)
	s.ok(Check(t.Context(), s.Workspace, []*run.Run{r}))
	s.ok(Cancel(t.Context(), r))
	if len(s.calls("squeue"))+len(s.calls("scancel")) > 0 {
		t.Error("Slurm was called")
	}
}

func TestAJobThatCannotBeCancelledStaysRecorded(t *testing.T) {
	s := newSite(t)
	r := s.held("sft", "1")
	s.answer("scancel.err", "Access/permission denied\n")
	if err := Cancel(t.Context(), r); err == nil || !strings.Contains(err.Error(), "permission denied") {
		t.Errorf("got %v", err)
	}
	s.expect(r, run.Queued, "job 1 pending", "")
}

func TestABadRecordIsNamed(t *testing.T) {
	s := newSite(t)
	r := s.run("sft", run.SFT, nil)
	for record, want := range map[string]string{
		`{"format":2,"id":7}`:      "has format 2",
		`{"format":1,"id":"--me"}`: "job is damaged",
		`{"form`:                   "job is damaged",
	} {
		s.ok(os.WriteFile(filepath.Join(r.Dir, "job"), []byte(record), 0o666))
		if err := Cancel(t.Context(), r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", record, err, want)
		}
	}
}
