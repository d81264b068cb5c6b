package cli

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"ddro/engine/run"
)

var freeze = flag.Bool("freeze", false, "also stop a process without ending it, which takes 25 s to notice and give up")

// children lists the processes that one has started.
func children(p *process) (pids []int) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", p.Process.Pid))
	for _, thread := range threads {
		text, _ := os.ReadFile(thread)
		for _, word := range strings.Fields(string(text)) {
			pid, _ := strconv.Atoi(word)
			pids = append(pids, pid)
		}
	}
	return pids
}

// openFiles is empty for a process that has ended.
func openFiles(pid int) (files []string) {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, descriptor := range descriptors {
		file, _ := os.Readlink(descriptor)
		files = append(files, file)
	}
	return files
}

// addresses gives the local one of each of a process's TCP sockets, as Linux spells it.
func addresses(t *testing.T, pid int) (found []string) {
	files := openFiles(pid)
	for _, table := range []string{"tcp", "tcp6"} {
		text, _ := os.ReadFile("/proc/net/" + table)
		for line := range strings.Lines(string(text)) {
			if fields := strings.Fields(line); slices.Contains(files, "socket:["+fields[9]+"]") {
				found = append(found, fields[1])
			}
		}
	}
	if len(found) == 0 {
		t.Errorf("process %d has no socket", pid)
	}
	return found
}

// startTeam trains SFT past a step, and gives every process's id, the first's first.
func startTeam(t *testing.T, dir string, size, step int) (*process, []int) {
	t.Helper()
	p := start(t, binary(t), "-C", dir, "train", "--run", "sft", "--processes", strconv.Itoa(size))
	if !p.until(reached(dir, "sft", step)) {
		t.Fatal(p.end(nil))
	}
	pids := append([]int{p.Process.Pid}, children(p)...)
	if len(pids) != size {
		t.Fatalf("the processes are %v", pids)
	}
	return p, pids
}

func allEnd(t *testing.T, pids []int) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); slices.ContainsFunc(pids, func(pid int) bool { return len(openFiles(pid)) > 0 }); {
		if time.Now().After(deadline) {
			for _, pid := range pids {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
			t.Fatalf("some of the processes %v are still running", pids)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func history(t *testing.T, dir string) *run.History {
	t.Helper()
	h, err := runNamed(dir, "sft").History()
	ok(t, err)
	return h
}

// nearAlone holds SFT's curves to those of one process that was never interrupted.
func nearAlone(t *testing.T, dir string, set ...string) {
	t.Helper()
	alone := workspace(t, kitchen, set...)
	succeed(t, "-C", alone, "train", "--run", "sft")
	got, want := history(t, dir), history(t, alone)
	for _, series := range []string{run.Loss, run.DevMRR} {
		near := func(a, b run.Point) bool { return a.Step == b.Step && math.Abs(a.Value-b.Value) < 1e-3 }
		if got.State != run.Done || len(want.Series[series]) == 0 || !slices.EqualFunc(got.Series[series], want.Series[series], near) {
			t.Errorf("%s of a run that is %s:\n got %v\nwant %v", series, got.State, got.Series[series], want.Series[series])
		}
	}
}

func TestKillingAnyProcessEndsTheRestAndTheRunResumesOnAnyNumber(t *testing.T) {
	steady := []string{"sft.pseudo_epochs=20", "model.dropout=0"} // dropout's masks depend on how a batch is split
	dir, step := workspace(t, kitchen, steady...), 0
	for _, c := range []struct {
		size, victim int
		signal       syscall.Signal
		state        run.State
		words        string
	}{
		{2, 1, syscall.SIGTERM, run.Halted, "its state is saved"},
		{3, 2, syscall.SIGKILL, run.Broken, "of 3 has ended (signal: killed)"},
		{3, 0, syscall.SIGKILL, run.Died, "process 1 of 3 has ended"},
		{2, 1, syscall.SIGSTOP, 0, "has not answered for 15s"},
	} {
		if c.signal == syscall.SIGSTOP && !*freeze {
			continue
		}
		p, pids := startTeam(t, dir, c.size, step+5)
		began := time.Now()
		ok(t, syscall.Kill(pids[c.victim], c.signal))
		allEnd(t, pids)
		t.Logf("%d processes ended %.2f s after number %d was %s", c.size, time.Since(began).Seconds(), c.victim+1, c.signal)
		contains(t, p.end(nil).stderr, c.words, fmt.Sprintf("on %d × cpu fp32", c.size))
		h := history(t, dir)
		if step = h.Step; c.state != 0 && h.State != c.state {
			t.Errorf("after a process was %s the run is %s, want %s", c.signal, h.State, c.state)
		}
	}
	contains(t, succeed(t, "-C", dir, "train", "--run", "sft").stderr, "resuming from step")
	nearAlone(t, dir, steady...)
}

func TestUnderSlurmASecondSIGTERMDoesNotCutTheSaveShort(t *testing.T) {
	t.Setenv("SLURM_JOB_ID", "7")
	dir := workspace(t, kitchen, "sft.pseudo_epochs=1000")
	p, _ := startTeam(t, dir, 1, 1)
	p.until(func() bool { return p.Process.Signal(syscall.SIGTERM) != nil })
	if ended := p.end(nil); history(t, dir).State != run.Halted {
		t.Error(ended)
	}
}

func TestProcessesKeepToLoopbackAndOnlyTheFirstHoldsTheRun(t *testing.T) {
	dir := workspace(t, kitchen, "sft.pseudo_epochs=1000")
	p, pids := startTeam(t, dir, 2, 1)
	for rank, pid := range pids {
		for _, address := range addresses(t, pid) {
			if !strings.HasPrefix(address, "0100007F:") {
				t.Errorf("process %d has a socket at %s", rank+1, address)
			}
		}
		holds := slices.ContainsFunc(openFiles(pid), func(file string) bool { return strings.HasPrefix(file, filepath.Join(dir, "runs")) })
		if holds != (rank == 0) {
			t.Errorf("process %d has %q open", rank+1, openFiles(pid))
		}
	}
	p.end(os.Interrupt)
	allEnd(t, pids)
	if left, _ := os.ReadDir(filepath.Join(dir, "cache", "processes")); len(left) > 0 {
		t.Errorf("they left %v", left)
	}
}

// launched starts one process as torchrun or srun would. Neither port nor address is ever used.
func launched(t *testing.T, launcher string, rank int, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), binary(t), args...)
	cmd.Env = append(os.Environ(), map[string][]string{
		"torchrun": {fmt.Sprint("RANK=", rank), "WORLD_SIZE=2", "MASTER_ADDR=127.0.0.1", "MASTER_PORT=1"},
		"srun":     {fmt.Sprint("SLURM_PROCID=", rank), "SLURM_STEP_NUM_TASKS=2", "SLURM_JOB_ID=7", "SLURM_STEP_ID=0"},
	}[launcher]...)
	return cmd
}

func TestALaunchersProcessesTrainOneRun(t *testing.T) {
	for _, launcher := range []string{"torchrun", "srun"} {
		dir := workspace(t, kitchen, "model.dropout=0")
		args := []string{"-C", dir, "train", "--run", "sft"}

		// This also leaves its cards behind, under the name that the next launch has.
		first, second := launched(t, launcher, 0, args...), launched(t, launcher, 1, append(args, "--set", "seed=1")...)
		ok(t, second.Start())
		out, _ := first.CombinedOutput()
		contains(t, string(out), "process 2 of 2 was given", "--processes 1")
		if second.Wait() == nil {
			t.Error("a process with another seed took part")
		}

		args = append(args, "--json")
		first, second = launched(t, launcher, 0, args...), launched(t, launcher, 1, args...)
		var said strings.Builder
		second.Stdout, second.Stderr = &said, &said
		ok(t, second.Start())
		out, err := first.Output()
		ok(t, err)
		ok(t, second.Wait())
		if !json.Valid(out) || said.Len() > 0 || history(t, dir).Device != "2 × cpu fp32" {
			t.Errorf("under %s the first printed %s, and the second %s", launcher, out, &said)
		}
		nearAlone(t, dir, "model.dropout=0")
	}
}

func TestAWrongNumberOfProcessesIsRefused(t *testing.T) {
	dir := workspace(t, kitchen)
	fail(t, 2, "from 1 to 1024 processes", "-C", dir, "train", "--processes", "-2")
	fail(t, 2, "none of the others can be", "-C", dir, "train", "--processes", "2", "--slurm")
}
