// Command study repeats the experiments of docs/study.md, and prints their tables. Its runs are kept,
// so it can be interrupted and run again.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"

	"ddro/engine"
)

func main() {
	data := flag.String("data", "../shared/data", "the `folder` that holds squad-lead, cranfield and squad-paragraphs")
	dir := flag.String("dir", filepath.Join("bin", "study"), "the `folder` for the workspaces")
	threads := flag.Int("threads", 0, "0 takes every core")
	only := regexp.MustCompile("")
	flag.Func("only", "run the experiments whose names match this `regexp`", func(pattern string) (err error) {
		only, err = regexp.Compile(pattern)
		return err
	})
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	for _, e := range experiments {
		if err == nil && only.MatchString(e.name) {
			err = conduct(ctx, e, *data, *dir, *threads)
		}
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "study:", err)
		os.Exit(1)
	}
}

func conduct(ctx context.Context, e experiment, data, dir string, threads int) (err error) {
	options := engine.InitOptions{Preset: e.preset, Set: e.set}
	if e.collection != "" {
		options.Data = filepath.Join(data, e.collection)
	}
	dir = filepath.Join(dir, e.collectionName())
	// The settings are written afresh, so that they are those that init gives today.
	if err := os.Remove(filepath.Join(dir, "ddro.toml")); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if _, err := engine.Init(dir, options); err != nil {
		return err
	}
	w, err := engine.Open(dir, engine.Options{Set: []string{fmt.Sprint("threads=", threads)}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	s := lab{ctx: ctx, Workspace: w, experiment: e}
	rows, err := s.rows()
	if err != nil {
		return err
	}
	t, err := s.table(rows)
	if err != nil {
		return err
	}
	fmt.Printf("\n")
	return t.Write(os.Stdout, "markdown")
}
