// Command scale shows how time and memory grow with the corpus, on generated ones and the tiny preset.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"ddro/internal/table"
)

// A query's cost is compared with that on this many documents, which squad-lead has.
const baseline = 490

var (
	changes []string // from -set
	length  = flag.Int("words", 1000, "in each document")
)

func main() {
	sizes := flag.String("documents", "3200,32000,320000", "the corpora's `sizes`")
	parent := flag.String("dir", "", "a `folder` in which to keep the corpora and workspaces, 40 KB a document; a later run there only times the queries")
	format := flag.String("format", "text", "text or markdown")
	flag.Func("set", "change a setting of the tiny preset, as `key=value`; repeatable", func(setting string) error {
		changes = append(changes, setting)
		return nil
	})
	stage := flag.String("stage", "", "do one stage (prepare or query) in -dir, the folder of one size")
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
		err = compare(*sizes, *parent, *format)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "scale:", err)
		os.Exit(1)
	}
}

func compare(list, root, format string) (err error) {
	if !slices.Contains(table.Formats, format) {
		return fmt.Errorf("-format is %q, and must be one of %v", format, table.Formats)
	}
	if *length < 10 {
		return fmt.Errorf("-words is %d, and must be 10 or more", *length)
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
	if root == "" {
		if root, err = os.MkdirTemp("", "ddro-scale-"); err != nil {
			return err
		}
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

// measure prepares a corpus of some size, unless an earlier run has, and times its queries.
func measure(ctx context.Context, dir string, size int) (f figures, err error) {
	saved := filepath.Join(dir, "prepared.json")
	prepared, err := os.ReadFile(saved)
	if errors.Is(err, fs.ErrNotExist) {
		if err := generate(filepath.Join(dir, "data"), size, *length); err != nil {
			return nil, err
		}
		if prepared, err = spawn(ctx, "prepare", dir); err == nil {
			err = os.WriteFile(saved, prepared, 0o666)
		}
	}
	if err != nil {
		return nil, err
	}
	queried, err := spawn(ctx, "query", dir)
	if err != nil {
		return nil, err
	}
	err = errors.Join(json.Unmarshal(prepared, &f), json.Unmarshal(queried, &f))
	return f, err
}

// spawn does a stage in a new process, and gives its figures as JSON.
func spawn(ctx context.Context, stage, dir string) ([]byte, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, self, "-stage", stage, "-dir", dir, "-started", fmt.Sprint(time.Now().UnixNano()))
	for _, setting := range changes {
		command.Args = append(command.Args, "-set", setting)
	}
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s, in %s: %w", stage, dir, err)
	}
	return output, nil
}
