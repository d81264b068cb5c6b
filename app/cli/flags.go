package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ddro/engine/config"
	"ddro/engine/run"
	"ddro/internal/table"
)

// must is for cobra's errors that can only mean a misspelt flag in this package.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// choice is a flag that takes one of a few words, in any letter case.
type choice struct {
	value *string
	words []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.words, "|") }

func (c choice) Set(word string) error {
	word = strings.ToLower(word)
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.words, ", "))
	}
	*c.value = word
	return nil
}

// choiceFlag adds a flag whose default is the first of its words.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, words ...string) {
	*value = words[0]
	cmd.Flags().Var(choice{value, words}, name, usage)
	must(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

func formatFlag(cmd *cobra.Command, format *string) {
	choiceFlag(cmd, format, "format", "the table's format", table.Formats...)
}

func completeSettings(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	var keys []string
	for _, key := range config.Keys() {
		keys = append(keys, key+"=")
	}
	return keys, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// completeRuns offers a flag the runs' names and IDs, and the others.
func (c *call) completeRuns(cmd *cobra.Command, flag string, others ...string) {
	must(cmd.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		if name, _, found := strings.Cut(typed, "@"); found {
			return []string{name + run.LastSuffix}, cobra.ShellCompDirectiveNoFileComp
		}
		return c.runNames(others...), cobra.ShellCompDirectiveNoFileComp
	}))
}

// runNames does not open the workspace, which might have a corpus to read first.
func (c *call) runNames(others ...string) []string {
	names := slices.Clone(others)
	runs, _ := run.List(filepath.Join(c.folder(), "runs")) // It still gives those that it can read.
	for _, r := range runs {
		names = append(names, r.Name, r.ID)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
