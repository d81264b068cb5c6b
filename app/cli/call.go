package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/internal/table"
)

// A call is what every command shares: the common flags, and where to write.
type call struct {
	dir      string
	json     bool
	set      []string
	stdout   io.Writer
	progress *progressLine
}

func (c *call) folder() string { return cmp.Or(c.dir, ".") }

// inWorkspace makes a command's RunE from work on the open workspace. A signal ends the context.
func (c *call) inWorkspace(work func(ctx context.Context, w *engine.Workspace, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		w, err := engine.Open(c.folder(), engine.Options{Set: c.set, Progress: c.progress.task})
		if err != nil {
			return err
		}
		ctx, release := untilSignal(cmd.Context())
		defer release()
		defer context.AfterFunc(ctx, func() { c.progress.say("Stopping. A second Ctrl-C ends it at once.") })()
		err = work(ctx, w, args)
		if errors.Is(err, context.Canceled) {
			err = errors.New("interrupted")
		}
		if closing := w.Close(); err == nil {
			return closing
		}
		return err
	}
}

// warnOfData repeats what init said of lost documents and judgments, since the files may have changed.
func (c *call) warnOfData(w *engine.Workspace) {
	for _, line := range w.Corpus().Report().Warnings() {
		c.progress.say("%s", line)
	}
}

// warnOfChanges says how the documents have changed since a system was trained, if they have.
func (c *call) warnOfChanges(w *engine.Workspace, system string) {
	if note := w.Updating().Note(system); note != "" {
		c.progress.say("%s", note)
	}
}

// untilSignal ends the context at the first signal, and lets a second one end the process.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // It is under nohup.
		signals = append(signals, syscall.SIGHUP)
	}
	if os.Getenv("SLURM_JOB_ID") != "" { // Slurm may send SIGTERM twice, and follows it with SIGKILL anyway.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
	}
	ctx, release := signal.NotifyContext(ctx, signals...)
	context.AfterFunc(ctx, release)
	return ctx, release
}

// print writes a command's result: value under --json, else whatever text writes.
func (c *call) print(value any, text func(io.Writer) error) error {
	c.progress.clear()
	if !c.json {
		return text(c.stdout)
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(c.stdout, table.PlainJSON(encoded.String()))
	return err
}
