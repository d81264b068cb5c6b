package slurm

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ddro/engine/config"
	"ddro/engine/run"
)

func (s *site) expectOptions(call []string, want ...string) {
	s.Helper()
	for _, option := range want {
		if !slices.Contains(call, option) {
			s.Errorf("sbatch %q lacks %q", call, option)
		}
	}
}

func waits(call []string) bool {
	return slices.ContainsFunc(call, func(arg string) bool { return strings.HasPrefix(arg, "--dependency") })
}

func TestTrialsAreAnArrayThatWaitsForSFT(t *testing.T) {
	s := newSite(t)
	s.Settings = config.Slurm{Partition: "gpu", GPUs: 1, CPUs: 4, Time: "4:00:00", Parallel: 2}
	sft := s.run("sft", run.SFT, nil)
	low, high := s.run("low", run.DDRO, sft), s.run("high", run.DDRO, sft)
	control := s.run("control", run.Control, high)
	err := s.submit(sft, high, control, low)
	s.ok(err)

	calls := s.calls("sbatch")
	if len(calls) != 3 || waits(calls[0]) {
		t.Fatalf("sbatch was called as %q", calls)
	}
	s.expectOptions(calls[0], "--partition=gpu", "--gres=gpu:1", "--cpus-per-task=4", "--time=4:00:00", "--requeue", "--signal=B:USR1@120", sft.ID)
	s.expectOptions(calls[1], "--array=0-1%2", "--dependency=afterok:101")
	s.expectOptions(calls[2], "--dependency=afterok:102_0", control.ID)
	if got := calls[1][len(calls[1])-4:]; !slices.Equal(got, []string{"ddro", "job", high.ID, low.ID}) {
		t.Errorf("the array runs %q", got)
	}
	s.expect(low, run.Queued, "job 102_1 pending", "")
}

func TestOnlyRunsWithoutAJobAreSubmitted(t *testing.T) {
	s := newSite(t)
	done, live, gone := s.run("done", run.SFT, nil), s.held("live", "7"), s.held("gone", "8")
	s.attempt(done, run.Event{Kind: run.Finished})
	s.answer("squeue.out", "7|RUNNING|node1|None\n")
	err := s.submit(done, live, s.run("a", run.DDRO, done), s.run("b", run.DDRO, live), gone)
	s.ok(err)

	calls := s.calls("sbatch")
	if len(calls) != 3 || waits(calls[0]) {
		t.Fatalf("sbatch was called as %q", calls)
	}
	s.expectOptions(calls[1], "--dependency=afterok:7")
	s.expect(gone, run.Queued, "job 103 pending", "")
}

func TestARunInTrainingIsRefused(t *testing.T) {
	s := newSite(t)
	sft := s.run("sft", run.SFT, nil)
	attempt, err := sft.Begin()
	s.ok(err)
	if err := s.submit(sft, s.run("ddro", run.DDRO, sft)); !errors.Is(err, run.ErrBusy) || len(s.calls("sbatch")) > 0 {
		t.Errorf("got %v, after sbatch %q", err, s.calls("sbatch"))
	}
	s.ok(attempt.Close())
}

func TestUsersTextStaysText(t *testing.T) {
	s := newSite(t)
	const text = `it's "$(echo a)" ; ` + "`echo b` 100%"
	s.Workspace = filepath.Join(s.Workspace, text)
	s.Settings.Options, s.Command = "--comment='$(echo a) b'", []string{"printf", "%s|", text}
	r := s.run(text, run.SFT, nil)
	err := s.submit(r)
	s.ok(err)

	call := s.calls("sbatch")[0]
	s.expectOptions(call, "--comment=$(echo a) b", "--output="+s.Workspace+"%/slurm/%j.log")
	args := slices.Concat([]string{filepath.Join(s.bin, "sbatch.input")}, call[slices.Index(call, "/dev/stdin")+1:])
	if out, err := exec.Command("sh", args...).CombinedOutput(); string(out) != text+"|"+r.ID+"|" {
		t.Errorf("the job printed %q, %v", out, err)
	}
}

func TestBadSettingsAreRefusedBeforeSbatch(t *testing.T) {
	s := newSite(t)
	t.Setenv("SBATCH_TIMELIMIT", "3")
	for settings, want := range map[config.Slurm]string{
		{Time: "4h"}:                          "slurm.time must give the time limit as minutes",
		{Time: "2:00"}:                        "as 2m0s",
		{Time: "10", GraceSeconds: 600}:       "no time to train",
		{Options: "--mem=1G\necho more"}:      "slurm.options must be one line",
		{Options: "--time=2"}:                 "slurm.options leaves no time",
		{Options: "-t 60 -t2"}:                "slurm.options leaves no time",
		{Time: "60", Options: "--time-min 1"}: "slurm.options leaves no time",
		{}:                                    `"SBATCH_TIMELIMIT" leaves no time`,
		{Options: "--comment='open"}:          "quote that is not closed",
		{Options: "--comment=two words"}:      `"words", which is not an option`,
	} {
		s.Settings = settings
		if err := s.submit(s.run("sft", run.SFT, nil)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", settings, err, want)
		}
	}
	if calls := s.calls("sbatch"); len(calls) > 0 {
		t.Errorf("sbatch was called as %q", calls)
	}
}

func TestARequestForAGPUKeepsItsType(t *testing.T) {
	for _, c := range []struct{ options, variable, want string }{
		{"", "", "--gres=gpu:1"},
		{"--gres=gpu:h100:1", "", "--gres=gpu:h100:1"},
		{"--gres gpu:h100:1", "gpu:t4:1", "--gres gpu:h100:1"},
		{"-G h100:1", "", "-G h100:1"},
		{"--gpus-per-node=h100:1", "", "--gpus-per-node=h100:1"},
		{"", "gpu:h100:1", ""},
		{"--gres=scratch:9G", "", "--gres=scratch:9G --gres=scratch:9G,gpu:1"},
		{"--mem=9G", "gpumem:9G", "--mem=9G --gres=gpumem:9G,gpu:1"},
	} {
		s := newSite(t)
		t.Setenv("SBATCH_GRES", c.variable)
		s.Settings = config.Slurm{GPUs: 1, Options: c.options}
		s.ok(s.submit(s.run("sft", run.SFT, nil)))
		call := s.calls("sbatch")[0]
		if got := strings.Join(call[:slices.Index(call, "--parsable")], " "); got != c.want {
			t.Errorf("%q with SBATCH_GRES=%s gave %q, want %q", c.options, c.variable, got, c.want)
		}
	}
	if paper, err := config.Preset("paper"); err != nil || !AsksForGPU(paper.Slurm) {
		t.Errorf("the paper preset asks for no GPU: %v", err)
	}
}

func TestJobsFollowTheirDependenciesCluster(t *testing.T) {
	s := newSite(t)
	s.Settings.Options = "--clusters=south,north"
	s.answer("sbatch.out", "55;north\n")
	sft := s.run("sft", run.SFT, nil)
	s.ok(s.submit(sft, s.run("ddro", run.DDRO, sft), s.run("apart", run.Control, nil)))
	calls := s.calls("sbatch")
	s.expectOptions(calls[1], "--clusters=north", "--dependency=afterok:55")
	s.expectOptions(calls[2], "--clusters=north")

	local := s.held("local", "7")
	s.answer("squeue.out", "7|RUNNING|node1|None\n")
	if err := s.submit(local, s.run("far", run.DDRO, local)); err == nil || !strings.Contains(err.Error(), "another cluster") {
		t.Errorf("a job on one cluster may wait for an id on another: %v", err)
	}
}

// The six forms are those of sbatch's manual.
func TestTimeLimits(t *testing.T) {
	for text, want := range map[string]string{
		"90": "90m", "5:30": "5m30s", "4:05:06": "4h5m6s", "2-3": "51h", "2-3:04": "51h4m", "1-0:00:09": "24h9s", "UNLIMITED": "0s",
	} {
		duration, _ := time.ParseDuration(want)
		if got, ok := parseTime(text); !ok || got != duration {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}

func TestSbatchFailures(t *testing.T) {
	s := newSite(t)
	r := s.run("sft", run.SFT, nil)
	expect := func(want string) {
		t.Helper()
		if err := s.submit(r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		s.expect(r, run.Queued, "", "")
	}
	s.answer("sbatch.out", "Welcome\n")
	expect("no job id")
	s.answer("sbatch.err", "sbatch: error: invalid partition specified: gpus\n")
	expect("invalid partition specified: gpus")
	t.Setenv("PATH", t.TempDir())
	expect("login node")
}

func TestAJobOnAnotherClusterIsFollowedThere(t *testing.T) {
	s := newSite(t)
	r := s.run("sft", run.SFT, nil)
	s.answer("sbatch.out", "Your allocation is nearly spent.\n55;north\n")
	s.answer("squeue.out", "CLUSTER: north\n55|PENDING||Priority\n")
	err := s.submit(r)
	s.ok(errors.Join(err, Check(t.Context(), s.Workspace, []*run.Run{r})))
	s.expect(r, run.Queued, "job 55 pending (Priority)", "")
	s.ok(Cancel(t.Context(), r))
	if s.calls("squeue")[0][0] != "--clusters=north" || !slices.Equal(s.calls("scancel")[0], []string{"--clusters=north", "55"}) {
		t.Errorf("squeue %q, scancel %q", s.calls("squeue"), s.calls("scancel"))
	}
	if _, err := os.Stat(filepath.Join(r.Dir, "job")); err == nil {
		t.Error("the cancelled job is still recorded")
	}
}
