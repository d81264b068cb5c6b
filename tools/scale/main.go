// Command scale shows how time and memory grow with the corpus, on generated ones and the tiny preset.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"ddro/internal/table"
)

// A query's cost is compared with that on this many documents, which squad-lead has.
const baseline = 490

var changes []string // from -set

func main() {
	sizes := flag.String("documents", "3200,32000,320000", "the corpora's `sizes`")
	parent := flag.String("dir", "", "the `folder` to work in, with 25 KB free for each document (default: the temporary one)")
	format := flag.String("format", "text", "text or markdown")
	keep := flag.Bool("keep", false, "leave the corpora and workspaces, to be profiled")
	flag.Func("set", "change a setting of the tiny preset, as `key=value`; repeatable", func(setting string) error {
		changes = append(changes, setting)
		return nil
	})
	stage := flag.String("stage", "", "do one stage (prepare, train or query) in -dir, a size's folder that -keep has left")
	started := flag.Int64("started", time.Now().UnixNano(), "when -stage's process was started, in Unix `nanoseconds`")
	flag.Parse()

	var err error
	if do, ok := stages[*stage]; ok {
		var f figures
		f, err = do(context.Background(), *parent, time.Unix(0, *started))
		if err == nil {
			err = json.NewEncoder(os.Stdout).Encode(f)
		}
	} else if *stage != "" {
		err = fmt.Errorf("there is no stage %q", *stage)
	} else {
		err = compare(*sizes, *parent, *format, *keep)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "scale:", err)
		os.Exit(1)
	}
}

func compare(list, parent, format string, keep bool) (err error) {
	if !slices.Contains(table.Formats, format) {
		return fmt.Errorf("-format is %q, and must be one of %v", format, table.Formats)
	}
	sizes := []int{baseline}
	for field := range strings.SplitSeq(list, ",") {
		size, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil || size <= baseline {
			return fmt.Errorf("-documents has %q, where a number above %d is wanted", field, baseline)
		}
		sizes = append(sizes, size)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	root, err := os.MkdirTemp(parent, "ddro-scale-")
	if err != nil {
		return err
	}
	if !keep {
		defer func() { err = errors.Join(err, os.RemoveAll(root)) }()
	}
	var all []figures
	for _, size := range sizes {
		dir := filepath.Join(root, strconv.Itoa(size))
		fmt.Fprintf(os.Stderr, "%d documents, in %s\n", size, dir)
		f, err := measure(ctx, dir, size)
		if err != nil {
			return err
		}
		all = append(all, f)
	}
	return report(sizes, all).Write(os.Stdout, format)
}

func measure(ctx context.Context, dir string, size int) (figures, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := generate(filepath.Join(dir, "data"), size); err != nil {
		return nil, err
	}
	f := figures{}
	for _, stage := range []string{"prepare", "train", "query"} {
		command := exec.CommandContext(ctx, self, "-stage", stage, "-dir", dir, "-started", fmt.Sprint(time.Now().UnixNano()))
		for _, setting := range changes {
			command.Args = append(command.Args, "-set", setting)
		}
		command.Stderr = os.Stderr
		output, err := command.Output()
		if err == nil {
			err = json.Unmarshal(output, &f)
		}
		if err != nil {
			return nil, fmt.Errorf("%s, on %d documents: %w", stage, size, err)
		}
		peak := float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		if runtime.GOOS != "darwin" { // which counts bytes, not KB
			peak *= 1 << 10
		}
		f[stage+" memory"] = peak / 1e9
	}
	return f, nil
}
