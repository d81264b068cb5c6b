// Package app is the terminal workbench: the one tea.Model, with its tabs, focus and key table.
// What it talks to is under internal: the terminal, the trainer, the watcher and the panes' jobs.
package app

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/charmbracelet/lipgloss"

	"ddro/app/internal/terminal"
	"ddro/views/theme"
)

// Options say which workspace to show.
type Options struct {
	Dir string   // "" for the workspace here, else the demo's
	Set []string // key=value settings that override ddro.toml's
	// Typed is what was read from the terminal before the workbench took it.
	Typed string
}

var errNoTerminal = errors.New("the workbench needs a terminal, and there is none here. " +
	"Without one, use ddro train, tune, search, explain and eval; ddro --help lists them all")

// Run shows the workbench until the user quits or ctx ends.
func Run(ctx context.Context, o Options) error {
	if !terminal.Present() {
		return errNoTerminal
	}
	dismiss, err := terminal.Guard()
	if err != nil {
		return err
	}
	defer dismiss()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	m := newModel(ctx, o)
	m.mode = theme.Mode{Light: !lipgloss.HasDarkBackground(), NoColour: os.Getenv("NO_COLOR") != ""}
	theme.Use(m.mode)
	t := terminal.New(ctx, m)
	m.send, m.clipboard, m.suspend = t.Send, os.Stdout, t.Suspend
	// The workspace is not closed here, since that would make quitting wait for any job under way.
	if err := t.Run(); err != nil {
		return err
	}
	if err := m.saveHistory(); err != nil {
		fmt.Fprintln(os.Stderr, "The history of queries was not saved:", err)
	}
	if m.exitMessage != "" {
		fmt.Fprintln(os.Stderr, m.exitMessage)
	}
	return m.failure
}
