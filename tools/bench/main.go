// Command bench measures ddro against transformers and TRL on the same weights, and checks that their
// results agree. It runs from the repository's root, and fails if they do not; a missed target is only reported.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"

	"ddro/engine/hub"
	"ddro/engine/tensor"
)

type bench struct {
	data, device, shape, python, profile, format string
	threads, longer                              int
	budget                                       time.Duration
	only                                         *regexp.Regexp // nil for every row
	skipPeer, quick                              bool

	dir, summary, pretrained string
	queries, batch, least    int
	steps                    map[string]int  // that train the weights, by scoring mode
	measured                 map[string]bool // the peer's results that are this run's
}

var began = time.Now()

func say(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "%4.0f s  %s\n", time.Since(began).Seconds(), fmt.Sprintf(format, args...))
}

func main() {
	b := &bench{python: cmp.Or(os.Getenv("DDRO_PYTHON"), "python3"), measured: map[string]bool{}}
	flag.StringVar(&b.data, "data", "../shared/data", "the `folder` that holds squad-lead and squad-paragraphs")
	flag.StringVar(&b.device, "device", "cpu", "cpu or cuda")
	flag.StringVar(&b.shape, "shape", "small", "small is t5-small, briefly trained; base is t5-base's shape with seeded random weights")
	flag.IntVar(&b.threads, "threads", runtime.GOMAXPROCS(0), "for both sides")
	flag.DurationVar(&b.budget, "budget", 10*time.Second, "the peer's time for each row; ours has less")
	flag.Func("only", "measure the rows whose names match this `regexp`, such as 'tu-.*-trie'", func(pattern string) (err error) {
		b.only, err = regexp.Compile(pattern)
		return err
	})
	flag.IntVar(&b.longer, "steps", 0, "train the vocabulary weights for this many steps instead, in a folder of their own")
	flag.BoolVar(&b.skipPeer, "ours", false, "skip the peer, and compare with its saved results")
	flag.BoolVar(&b.quick, "quick", false, "a smoke test, with weights of its own")
	flag.StringVar(&b.profile, "cpuprofile", "", "profile our timed work, into `prefix`-ROW.pprof")
	flag.StringVar(&b.format, "format", "text", "text or markdown")
	jobFile := flag.String("job", "", "do only our side of a job `file` that a run has left under bin/bench, as under perf")
	flag.Parse()

	var err error
	if *jobFile != "" {
		err = serve(*jobFile, flag.Arg(0))
	} else if err = b.settle(); err == nil {
		err = b.run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// settle checks the flags, and works out the sizes and folders that follow from them.
func (b *bench) settle() (err error) {
	for _, choice := range [][]string{{b.device, "cpu", "cuda"}, {b.shape, "small", "base"}, {b.format, "text", "markdown"}} {
		if !slices.Contains(choice[1:], choice[0]) {
			return fmt.Errorf("%q is neither %s nor %s", choice[0], choice[1], choice[2])
		}
	}
	if b.threads < 1 {
		return fmt.Errorf("-threads is %d, and must be 1 or more", b.threads)
	}
	if _, err := tensor.Choose(b.device); err != nil {
		return err
	}
	b.dir, b.summary = filepath.Join("bin", "bench", b.shape+"-"+b.device), filepath.Join("bin", "bench.json")
	b.queries, b.batch, b.least, b.steps = 1000, 64, 3, map[string]int{"trie": 100, "vocabulary": 40}
	if b.quick {
		b.dir += "-quick"
		b.summary, b.budget = filepath.Join(b.dir, "bench.json"), 0
		b.queries, b.batch, b.least, b.steps = 12, 4, 1, map[string]int{"trie": 2, "vocabulary": 1}
	}
	if b.longer > 0 {
		b.dir += fmt.Sprint("-", b.longer)
		b.summary, b.steps["vocabulary"] = filepath.Join(b.dir, "bench.json"), b.longer
	}
	if b.shape == "base" {
		b.steps = nil
	}
	b.pretrained, err = hub.Model(context.Background(), "google-t5/t5-small", nil)
	return err
}

func (b *bench) run() error {
	var measurements []measurement
	for _, kind := range []string{"tu", "pq"} {
		chosen := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return b.only != nil && !b.only.MatchString(kind+"-"+r.name) })
		if len(chosen) == 0 {
			continue
		}
		c, err := b.open(kind)
		if err != nil {
			return err
		}
		defer func() { _ = c.Close() }()
		for _, r := range chosen {
			m, err := b.measure(c, r)
			if err != nil {
				return err
			}
			say("  ours %s, the peer %s", b.spell(m, m.ours.Seconds), cmp.Or(b.spell(m, m.peer.Seconds), "unmeasured"))
			measurements = append(measurements, m)
		}
	}
	if len(measurements) == 0 {
		return fmt.Errorf("no row matches %q: their names are like tu-%s and pq-%s", b.only, rows[0].name, rows[len(rows)-1].name)
	}
	machine, err := b.ours(workLimits, job{Work: workLimits, Budget: min(8, b.budget.Seconds())})
	if err != nil {
		return err
	}
	if err := b.report(os.Stdout, measurements, machine.Limits); err != nil {
		return err
	}
	return b.conclude(measurements)
}

// conclude writes the summary of a whole run, and fails if any row's results disagree.
func (b *bench) conclude(measurements []measurement) error {
	var figures []figure
	var disagree []string
	for _, m := range measurements {
		figures = append(figures, m.figure())
		if m.agreement.checked && !m.agreement.holds {
			disagree = append(disagree, m.name)
		}
	}
	if !b.skipPeer && b.only == nil {
		if err := writeJSON(b.summary, figures); err != nil {
			return err
		}
		say("wrote %s", b.summary)
	}
	if len(disagree) > 0 {
		return fmt.Errorf("ours and the peer disagree on %v", disagree)
	}
	return nil
}
