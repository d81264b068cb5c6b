package app

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"ddro/app/internal/watch"
)

func TestFromTrainingToABetaTrial(t *testing.T) {
	dir := kitchen(t)
	c := launch(t, 140, 36, program(t), "-C", dir)
	c.shows("Nothing has been trained")
	c.enter("r")
	c.shows("all finished")
	c.enter("2")
	c.shows("Query")
	c.enter("boil water for tea")
	c.shows(`(?s)Beam tree.*#1`)
	c.enter("\x1b4")
	c.shows("New trials")
	c.enter("b0.05\rr")
	c.shows(`β 0\.05 +1?\.\d{3}.* \d+/\d+/\d+`)
	c.enter("gjjW")
	c.shows("Wrote to ddro.toml: ddro.beta = 0.05")
	if settings, err := os.ReadFile(filepath.Join(dir, watch.SettingsFile)); err != nil || !regexp.MustCompile(`# How strongly.*\nbeta = 0.05\n`).Match(settings) {
		t.Errorf("ddro.toml (%v) is\n%s", err, settings)
	}
	c.enter("qq")
	if err := c.Wait(); err != nil {
		t.Error(err)
	}
	c.restored()
}

// trainerOf reads the process id of the trainer that is at work on SFT.
func trainerOf(t *testing.T, dir string) int {
	var beat struct{ PID int }
	paths, _ := filepath.Glob(filepath.Join(dir, "runs", "sft-*", "heartbeat*"))
	if text, err := os.ReadFile(paths[0]); err != nil || json.Unmarshal(text, &beat) != nil || beat.PID <= 1 {
		t.Fatalf("the heartbeat is %q (%v)", text, err)
	}
	return beat.PID
}

func TestADeadTrainerIsReportedAndResumed(t *testing.T) {
	dir := kitchen(t)
	c := launch(t, 120, 36, program(t), "-C", dir, "--set", "sft.pseudo_epochs=5000")
	c.shows("Nothing has been trained")
	c.enter("r")
	c.shows("sft .* left")
	if err := syscall.Kill(trainerOf(t, dir), syscall.SIGQUIT); err != nil {
		t.Fatal(err)
	}
	c.shows(`(?s)trainer died.*SIGQUIT: quit`)
	c.enter("r")
	c.shows("sft .* left")
	c.enter("qx")
	c.shows("will stop")
	c = launch(t, 120, 36, c.Args...)
	c.shows("sft .* stopped")
}

func TestTheTerminalIsRestoredHoweverTheAppEnds(t *testing.T) {
	dir := kitchen(t)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGKILL, syscall.SIGABRT} {
		c := launch(t, 80, 24, program(t), "-C", dir)
		c.shows("Nothing has been trained")
		if err := c.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		_ = c.Wait()
		c.restored()
	}
}

func TestWithoutATerminalItNamesTheCommands(t *testing.T) {
	output, err := exec.Command(program(t), "-C", t.TempDir()).CombinedOutput()
	if exit := new(exec.ExitError); !errors.As(err, &exit) || !strings.Contains(string(output), "ddro train, tune, search") {
		t.Errorf("it ends with %v, saying %s", err, output)
	}
}

func TestTheHistoryOutlivesTheWorkbench(t *testing.T) {
	dir := kitchen(t)
	for _, query := range []string{"how to rinse rice", "whisk two eggs"} {
		c := launch(t, 120, 36, program(t), "-C", dir)
		c.shows("Nothing has been trained")
		c.enter("2" + query)
		c.shows(query)
		c.enter("\x03")
		if err := c.Wait(); err != nil {
			t.Fatal(err)
		}
	}
	c := launch(t, 120, 36, program(t), "-C", dir)
	c.shows("Nothing has been trained")
	c.enter("2")
	c.shows("(?s)History.*whisk two eggs.*how to rinse rice")
	if info, err := os.Stat(filepath.Join(dir, "cache", "history.json")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the history is not private: %v (%v)", info, err)
	}
}

func TestAnOlderWorkspaceIsOfferedTheCurrentDefaults(t *testing.T) {
	dir := filepath.Join(scratch, fmt.Sprint("older-", time.Now().UnixNano())) // a trainer may still be saving when the test ends
	archive, err := zip.OpenReader("cli/testdata/format-1/trials.zip")
	if err == nil {
		err = errors.Join(os.CopyFS(dir, archive), archive.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	old, _ := filepath.Glob(filepath.Join(dir, "runs", "*", "run.toml"))
	pending := func() string {
		output, err := exec.Command(program(t), "-C", dir, "upgrade", "--dry-run").CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return string(output)
	}

	c := launch(t, 120, 36, program(t), "-C", dir)
	c.shows("U new defaults")
	c.enter("U")
	c.shows(`(?s)Move to the current defaults\?.* → `)
	c.enter("\r")
	c.until("the question closes", func() bool { return !strings.Contains(c.screen.String(), "Move to") })
	if text := pending(); strings.Contains(text, "nothing to upgrade") {
		t.Fatalf("without a yes: %s", text)
	}
	c.enter("Uy")
	c.until("the defaults are written", func() bool { return strings.Contains(pending(), "nothing to upgrade") })
	for _, manifest := range old {
		if _, err := os.Stat(manifest); err != nil {
			t.Error(err)
		}
	}
	c.enter("qx") // quit, and stop any training
	if err := c.Wait(); err != nil {
		t.Error(err)
	}
}
