//go:build slurm

package slurm

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"ddro/engine/run"
)

// live is a small workspace, the built program and the Slurm that tools/slurm.sh has started.
type live struct{ site }

func newLive(t *testing.T, settings ...string) *live {
	if os.Getenv("DDRO_TEST_SLURM") == "" {
		t.Skip("this submits jobs: run make slurm, which starts a Slurm of its own")
	}
	c := &live{site{T: t, Cluster: Cluster{Workspace: filepath.Join(t.TempDir(), `it's "100%j" $HOME`)}}}
	args := []string{"init", c.Workspace}
	for _, setting := range append([]string{
		"threads=1", "docid.kind=tu", "model.start=random", "sft.learning_rate=5e-4", "sft.embedding_learning_rate=0.01",
		"ddro.beta=0.4", "ddro.objective=pairwise", "ddro.negatives_from=bm25", "ddro.batch=128", "ddro.learning_rate=2e-5", "ddro.teacher=",
		"model.width=32", "model.feed_forward=64", "pseudo.per_document=4", "sft.indexing_epochs=1",
		"sft.pseudo_epochs=2", "sft.query_epochs=2", "sft.batch=8", "ddro.steps=6", "train.dev_checks=2", "train.dev_queries=20",
	}, settings...) {
		args = append(args, "--set", setting)
	}
	c.exec("../../bin/ddro", args...)
	return c
}

func (c *live) exec(program string, args ...string) string {
	c.Helper()
	out, err := command(c.Context(), "", program, args...)
	c.ok(err)
	return strings.TrimSpace(out)
}

// ddro runs a command that prints runs, and returns them with the jobs that they have.
func (c *live) ddro(args ...string) (runs []*run.Run, jobs []string) {
	c.Helper()
	var result struct {
		Runs []struct {
			ID  string
			Job run.Job
		}
	}
	c.ok(json.Unmarshal([]byte(c.exec("../../bin/ddro", append(args, "--json", "-C", c.Workspace)...)), &result))
	for _, row := range result.Runs {
		r, err := run.Open(filepath.Join(c.Workspace, "runs", row.ID))
		c.ok(err)
		runs, jobs = append(runs, r), append(jobs, row.Job.ID)
	}
	return runs, jobs
}

func (c *live) await(r *run.Run, what string, reached func(*run.History) bool) *run.History {
	c.Helper()
	follower, deadline := r.Follow(), time.Now().Add(4*time.Minute)
	for i := 0; ; i++ {
		if i%100 == 0 {
			c.ok(Check(c.Context(), c.Workspace, []*run.Run{r}))
		}
		h, _, err := follower.Poll()
		c.ok(err)
		if reached(h) {
			return h
		}
		if h.State == run.Done || h.State == run.Broken || time.Now().After(deadline) {
			log, _ := os.ReadFile(Log(c.Workspace, h.Job))
			c.Fatalf("%s is not %s, but %s at step %d: %s %s\n%s", r.ID, what, h.State, h.Step, h.Job, h.Failure, log)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (c *live) awaitState(r *run.Run, state run.State) *run.History {
	c.Helper()
	return c.await(r, state.String(), func(h *run.History) bool { return h.State == state })
}

func (c *live) awaitStep(r *run.Run, past int) {
	c.Helper()
	c.await(r, "stepping", func(h *run.History) bool { return h.State == run.Running && h.Step > past })
}

func (c *live) signalTrainer(r *run.Run, signal syscall.Signal) {
	var beat struct{ PID int }
	data, err := os.ReadFile(filepath.Join(r.Dir, "heartbeat"))
	c.ok(err)
	c.ok(json.Unmarshal(data, &beat))
	c.ok(syscall.Kill(beat.PID, signal))
}

// expectSaved awaits the job's return to the queue, and gives the step that it will resume from.
func (c *live) expectSaved(r *run.Run) int {
	c.Helper()
	h := c.awaitState(r, run.Queued)
	if latest, _ := r.Latest(); h.Job.ID == "" || latest.Step != h.Step {
		c.Fatalf("%q stopped at step %d, and saved step %d", h.Job, h.Step, latest.Step)
	}
	return h.Step
}

func (c *live) expectRequeued(job string, times int) {
	c.Helper()
	counted := c.exec("squeue", "--noheader", "--states=all", "--jobs="+job, "--Format=RestartCnt")
	c.Logf("Slurm requeued job %s %s times", job, counted)
	if counted != strconv.Itoa(times) {
		c.Errorf("want %d", times)
	}
}

func (c *live) weights(r *run.Run) []byte {
	latest, _ := r.Latest()
	data, err := os.ReadFile(filepath.Join(latest.Dir, "model.safetensors"))
	c.ok(err)
	return data
}

func TestClusterPreemptionLeavesTheWeightsOfAnUnbrokenRun(t *testing.T) {
	local := newLive(t)
	unbroken, _ := local.ddro("train")
	for _, partition := range []string{"normal", "scavenge"} {
		t.Run(partition, func(t *testing.T) {
			c := newLive(t, "slurm.partition="+partition)
			runs, jobs := c.ddro("train", "--slurm")
			const times = 2
			for step, i := 0, 0; i < times; i++ {
				c.awaitStep(runs[0], step+2)
				// Held still, the run cannot end first. Slurm sends SIGCONT before SIGTERM.
				c.signalTrainer(runs[0], syscall.SIGSTOP)
				c.exec("sbatch", "--partition=urgent", "--cpus-per-task=2", "--output=/dev/null", "--wrap=true")
				step = c.expectSaved(runs[0])
			}
			for i, r := range runs {
				c.awaitState(r, run.Done)
				if !bytes.Equal(c.weights(r), local.weights(unbroken[i])) {
					t.Errorf("%s differs from the unbroken run", r.Name)
				}
			}
			c.expectRequeued(jobs[0], times)
		})
	}
}

func TestClusterTimeOutThenCancel(t *testing.T) {
	c := newLive(t, "sft.query_epochs=10000", "slurm.time=10", "slurm.grace_seconds=60")
	runs, jobs := c.ddro("train", "--slurm")
	c.awaitStep(runs[0], 0)
	// The warning is now due, and Slurm looks every 30 seconds.
	c.exec("scontrol", "update", "JobId="+jobs[0], "TimeLimit=1")
	step := c.expectSaved(runs[0])
	c.exec("scontrol", "update", "JobId="+jobs[0], "TimeLimit=10")
	c.awaitStep(runs[0], step)

	out, err := exec.Command("../../bin/ddro", "-C", c.Workspace, "train").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "scancel "+jobs[0]) {
		t.Errorf("a local trainer was told %q, %v", out, err)
	}
	c.ok(Cancel(t.Context(), runs[0]))
	h := c.awaitState(runs[0], run.Halted)
	if latest, _ := runs[0].Latest(); latest.Step != h.Step {
		t.Errorf("cancelled at step %d, with step %d saved", h.Step, latest.Step)
	}
	c.awaitState(runs[2], run.Broken)
	c.expectRequeued(jobs[0], 1)
}

func TestClusterArrayWaitsForSFTAndOutlivesItsFailure(t *testing.T) {
	c := newLive(t, "slurm.options=--comment='two words'")
	tune := []string{"tune", "--beta", "0.1,0.2,0.8", "--control", "--slurm"}
	runs, jobs := c.ddro(tune...)
	if _, again := c.ddro(tune...); len(runs) != 5 || strings.Join(again, " ") != strings.Join(jobs, " ") {
		t.Fatalf("submitted %q, and then %q", jobs, again)
	}
	if got := c.exec("squeue", "--noheader", "--jobs="+jobs[1], "--format=%K|%k|%E"); !strings.HasPrefix(got, "0|two words|afterok:"+jobs[0]) {
		t.Errorf("the first trial is %q", got)
	}
	c.awaitStep(runs[0], 0)
	c.signalTrainer(runs[0], syscall.SIGKILL)
	for i, want := range []string{"ended as FAILED", "waited for did not finish"} {
		if h := c.awaitState(runs[i], run.Broken); !strings.Contains(h.Failure, want) {
			t.Errorf("%s failed with %q, want %q", runs[i].ID, h.Failure, want)
		}
	}
	for _, r := range runs {
		c.awaitState(r, run.Broken)
	}

	// The trials now run two at a time, and fill one cache.
	runs, _ = c.ddro(tune...)
	for _, r := range runs {
		c.awaitState(r, run.Done)
	}
	var findings struct{ Trials []struct{ Name string } }
	out := c.exec("../../bin/ddro", append(tune[:4:4], "--json", "-C", c.Workspace)...)
	c.ok(json.Unmarshal([]byte(out), &findings))
	if len(findings.Trials) != 5 {
		t.Errorf("tune then printed %s", out)
	}
}

func TestClusterTwoTasksOutliveEveryInterruption(t *testing.T) {
	for _, partition := range []string{"normal", "scavenge"} {
		t.Run(partition, func(t *testing.T) {
			c := newLive(t, "device=cpu", "slurm.gpus=2", "slurm.partition="+partition, "sft.query_epochs=10000", "slurm.time=10", "slurm.grace_seconds=60")
			runs, jobs := c.ddro("train", "--slurm", "--run", "sft")
			sft := runs[0]
			c.awaitStep(sft, 2)
			c.exec("sbatch", "--partition=urgent", "--cpus-per-task=2", "--output=/dev/null", "--wrap=true")
			step := c.expectSaved(sft)
			c.awaitStep(sft, step)
			if partition == "normal" {
				c.exec("scontrol", "update", "JobId="+jobs[0], "TimeLimit=1")
				step = c.expectSaved(sft)
				c.exec("scontrol", "update", "JobId="+jobs[0], "TimeLimit=10")
				c.awaitStep(sft, step)
			}
			c.ok(Cancel(t.Context(), sft))
			h := c.awaitState(sft, run.Halted)
			if latest, _ := sft.Latest(); latest.Step != h.Step || !strings.HasPrefix(h.Device, "2 × cpu") {
				t.Errorf("cancelled on %s at step %d, with step %d saved", h.Device, h.Step, latest.Step)
			}
		})
	}
}
