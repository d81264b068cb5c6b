// Command bench measures ddro against transformers, TRL and ONNX Runtime on the same weights, and checks that
// their results agree. It runs from the repository's root, and fails if they do not; a missed target is only reported.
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
	skipPeer, quick, prepareOnly                 bool

	dir, summary, pretrained string
	hardware                 tensor.Device
	batch, least             int
	fewQueries               int             // to search, in place of the collection's number
	measured                 map[string]bool // the peers' results that are this run's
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
	flag.IntVar(&b.threads, "threads", runtime.GOMAXPROCS(0), "for every side")
	flag.DurationVar(&b.budget, "budget", 2*time.Second, "each side's timed work in a row, if that is more than its few queries or steps")
	flag.Func("only", "measure the rows whose names match this `regexp`, such as 'tu-.*-trie'", func(pattern string) (err error) {
		b.only, err = regexp.Compile(pattern)
		return err
	})
	flag.IntVar(&b.longer, "steps", 0, "train the vocabulary weights for this many steps instead, in a folder of their own")
	flag.BoolVar(&b.skipPeer, "ours", false, "skip the peers, and compare with their saved results")
	flag.BoolVar(&b.prepareOnly, "prepare", false, "make the rows' weights, batches and graphs, and measure nothing")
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
	if b.hardware, err = tensor.Choose(b.device); err != nil {
		return err
	}
	b.dir, b.summary = filepath.Join("bin", "bench", b.shape+"-"+b.device), filepath.Join("bin", "bench.json")
	b.batch, b.least = 64, 3
	if b.quick {
		b.dir += "-quick"
		b.summary, b.budget = filepath.Join(b.dir, "bench.json"), 0
		b.fewQueries, b.batch, b.least = 4, 4, 1
	}
	if b.longer > 0 {
		b.dir += fmt.Sprint("-", b.longer)
		b.summary = filepath.Join(b.dir, "bench.json")
	}
	b.pretrained, err = hub.Model(context.Background(), "google-t5/t5-small", nil)
	return err
}

func (b *bench) run() error {
	var measurements []measurement
	for _, kind := range []string{"tu", "pq"} {
		measured, err := b.measureAll(kind)
		if err != nil {
			return err
		}
		measurements = append(measurements, measured...)
	}
	if b.prepareOnly {
		return nil
	}
	if len(measurements) == 0 {
		return fmt.Errorf("no row matches %q: their names are like tu-%s and pq-%s", b.only, rows[0].name, rows[len(rows)-1].name)
	}
	machine, err := b.spawn(workLimits, job{side: b.usual(), Work: workLimits, Budget: 4 * b.budget.Seconds()})
	if err != nil {
		return err
	}
	var figures []figure
	for _, m := range measurements {
		figures = append(figures, m.figures(machine.Limits)...)
	}
	if err := b.report(os.Stdout, measurements, figures, machine.Limits); err != nil {
		return err
	}
	return b.conclude(measurements, figures)
}

// measureAll measures the chosen rows on one collection.
func (b *bench) measureAll(kind string) (measurements []measurement, err error) {
	chosen := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return b.only != nil && !b.only.MatchString(kind+"-"+r.name) })
	if len(chosen) == 0 {
		return nil, nil
	}
	c, err := b.open(kind)
	if err != nil {
		return nil, err
	}
	defer func() { _ = c.Close() }()
	if b.prepareOnly {
		return nil, b.prepare(c, chosen)
	}
	for _, r := range chosen {
		m, err := b.measure(c, r)
		if err != nil {
			return nil, err
		}
		measurements = append(measurements, m)
	}
	return measurements, b.scoreExactly(c, measurements)
}

// conclude writes the summary of a whole run, and fails if any row's results disagree.
func (b *bench) conclude(measurements []measurement, figures []figure) error {
	if !b.skipPeer && b.only == nil {
		if err := writeJSON(b.summary, figures); err != nil {
			return err
		}
		say("wrote %s", b.summary)
	}
	var disagree []string
	for _, m := range measurements {
		if m.agreement != nil && !m.agreement.holds() {
			disagree = append(disagree, m.name)
		}
	}
	if len(disagree) > 0 {
		return fmt.Errorf("ours and a peer disagree on %v", disagree)
	}
	return nil
}
