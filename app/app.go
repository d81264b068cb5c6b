// Package app is the terminal workbench: the one tea.Model, with its tabs, focus, key table and jobs.
package app

import (
	"context"
	"errors"
	"fmt"
	"os"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/term"

	"ddro/views/theme"
)

// Options say which workspace to show.
type Options struct {
	Dir string   // "" for the workspace here, else the demo's
	Set []string // key=value settings that override ddro.toml's
}

var errNoTerminal = errors.New("the workbench needs a terminal, and there is none here. " +
	"Without one, use ddro train, tune, search, explain and eval; ddro --help lists them all")

// Run shows the workbench until the user quits or ctx ends.
func Run(ctx context.Context, o Options) error {
	if !term.IsTerminal(os.Stdin.Fd()) || !term.IsTerminal(os.Stdout.Fd()) || os.Getenv("TERM") == "dumb" {
		return errNoTerminal
	}
	dismiss, err := guardTerminal()
	if err != nil {
		return err
	}
	defer dismiss()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	m := newModel(ctx, o)
	m.mode = theme.Mode{Light: !lipgloss.HasDarkBackground(), NoColour: os.Getenv("NO_COLOR") != ""}
	theme.Use(m.mode)
	t := &terminal{model: m, frames: make(chan string, 1)}
	// Signals end ctx. Bubble Tea's own handler would race with that, and could wait for ever to be heard.
	program := tea.NewProgram(t, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithoutRenderer(), tea.WithoutCatchPanics())
	m.send, m.clipboard, m.pause = program.Send, os.Stdout, t.suspend
	defer t.release()
	if err := t.take(); err != nil {
		return err
	}
	go t.paintFrames(ctx)
	go t.watchSize(ctx)
	// The workspace is left for the process's end to close, so that quitting never waits for a job.
	if _, err := program.Run(); err != nil && ctx.Err() == nil {
		return err
	}
	t.release()
	if m.farewell != "" {
		fmt.Fprintln(os.Stderr, m.farewell)
	}
	return m.failure
}
