package cli

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"ddro/engine/run"
)

// process is the real program, running.
type process struct {
	*exec.Cmd
	stderr bytes.Buffer
	ended  chan struct{}
}

func start(t *testing.T, command ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.Command(command[0], command[1:]...), ended: make(chan struct{})}
	p.Stderr = &p.stderr
	ok(t, p.Start())
	go func() {
		_ = p.Wait()
		close(p.ended)
	}()
	t.Cleanup(func() { p.end(os.Kill) })
	return p
}

// until waits for something to be so, and reports false if the process ends first.
func (p *process) until(so func() bool) bool {
	for !so() {
		select {
		case <-p.ended:
			return false
		case <-time.After(100 * time.Microsecond):
		}
	}
	return true
}

// end sends a signal, if any, and waits. The status is −1 if a signal killed the process.
func (p *process) end(signal os.Signal) result {
	if signal != nil {
		_ = p.Process.Signal(signal)
	}
	<-p.ended
	return result{status: p.ProcessState.ExitCode(), stderr: p.stderr.String()}
}

// runNamed is nil until that run has been made.
func runNamed(dir, name string) *run.Run {
	found, _ := filepath.Glob(filepath.Join(dir, "runs", name+"-????????"))
	if len(found) == 0 {
		return nil
	}
	r, _ := run.Open(found[0])
	return r
}

// reached is a condition: a run is being trained, and has come to a step.
func reached(dir, name string, step int) func() bool {
	var follower *run.Follower
	return func() bool {
		if follower == nil {
			r := runNamed(dir, name)
			if r == nil {
				return false
			}
			follower = r.Follow()
		}
		h, _, _ := follower.Poll()
		return h.State == run.Running && h.Step >= step
	}
}

var stages = []string{"sft", "ddro", "control"}

// weights holds the best and the latest model of some stages.
func weights(t *testing.T, dir string, stages ...string) map[string]string {
	t.Helper()
	models := map[string]string{}
	for _, name := range stages {
		r := runNamed(dir, name)
		best, _ := r.Best()
		latest, _ := r.Latest()
		models[name+"'s best"], models[name+"'s latest"] = read(t, best.Dir, "model.safetensors"), read(t, latest.Dir, "model.safetensors")
	}
	return models
}

func sameWeights(t *testing.T, got, want map[string]string) {
	t.Helper()
	for name := range want {
		if got[name] != want[name] {
			t.Errorf("%s weights are not those of an unbroken run", name)
		}
	}
}

func TestOnATerminalProgressIsOneLineAndNothingIsAsked(t *testing.T) {
	cmd := exec.Command(binary(t), "-C", workspace(t, kitchen, "sft.pseudo_epochs=20"), "train", "--run", "sft")
	cmd.Env = append(os.Environ(), "TERM=xterm-256color", "CI=")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 50})
	ok(t, err)
	defer func() { _ = terminal.Close() }()
	output, _ := io.ReadAll(terminal) // It ends in an error when the program does.
	ok(t, cmd.Wait())

	screen := string(output)
	contains(t, screen, "\rsft: ", "█", "…\x1b[K", "\r\x1b[Ksft: done in")
	if rest := strings.ReplaceAll(screen, "\x1b[K", ""); strings.Contains(rest, "\x1b") {
		t.Errorf("another escape code was sent: %q", rest)
	}
}
