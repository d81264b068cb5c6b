// Package cli is the command line: the headless commands, and the way in to the TUI.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"ddro/engine/config"
	"ddro/internal/table"
)

// commands is in the order of the help.
var commands = []func(*call) *cobra.Command{
	initCommand,
	trainCommand,
	updateCommand,
	tuneCommand,
	searchCommand,
	explainCommand,
	missesCommand,
	rerankCommand,
	serveCommand,
	teachCommand,
	feedbackCommand,
	evalCommand,
	scoreCommand,
	runsCommand,
	docidsCommand,
	queriesCommand,
	importCommand,
	exportCommand,
	fetchCommand,
	upgradeCommand,
	doctorCommand,
	jobCommand,
}

// Main runs the command in os.Args, and returns its exit status: 2 for a wrong call, 1 for any other failure.
func Main() int { return execute(os.Args[1:], os.Stdout, os.Stderr) }

func init() { cobra.EnableCommandSorting = false }

func execute(args []string, stdout, stderr io.Writer) int {
	c := &call{stdout: stdout, progress: newProgressLine(stderr)}
	root := rootCommand(c)
	for _, command := range commands {
		root.AddCommand(command(c))
	}
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	// Whatever fails before this hook has finished is the call's fault.
	understood := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		understood = err == nil
		return err
	}
	cmd, err := root.ExecuteC()
	c.progress.clear()
	if err == nil {
		return 0
	}
	for line := range strings.Lines("ddro: " + err.Error()) {
		fmt.Fprintln(stderr, table.Plain(strings.TrimRight(line, "\n")))
	}
	if understood && !errors.As(err, new(*config.SettingError)) && !errors.As(err, new(wrongCall)) {
		return 1
	}
	fmt.Fprintf(stderr, "See \"%s --help\".\n", cmd.CommandPath())
	return 2
}

// wrongCall is a fault in the command line.
type wrongCall struct{ error }

func wrong(format string, values ...any) error { return wrongCall{fmt.Errorf(format, values...)} }
