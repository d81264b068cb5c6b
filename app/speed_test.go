package app

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"ddro/app/internal/trainer"
	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/engine/run"
	"ddro/views"
	"ddro/views/screentest"
)

// demo returns the demo's workspace, which it trains if that has not been done.
func demo(b *testing.B) string {
	dir, err := engine.Demo()
	if err != nil {
		b.Fatal(err)
	}
	return trained(b, dir)
}

func BenchmarkFrame(b *testing.B) {
	s := opened(b, demo(b), 160, 48)
	s.carryOut(0, views.Open{Pane: "Explore", QueryID: s.workspace.Corpus().Split(corpus.Dev)[0].ID})
	for i, tab := range tabs {
		s.turnTo(i)
		s.settle()
		b.Run(tab.name, func(b *testing.B) {
			for b.Loop() {
				s.View()
			}
		})
	}
}

// Each frame follows a new step, as in training.
func BenchmarkFrameOfAMillionPoints(b *testing.B) {
	const points = 1_000_000
	r := screentest.Made("ddro", run.DDRO, points, 2*points, 0.7, 0.8)
	s := showing(b, screentest.World(r), 160, 48)
	s.View()
	for b.Loop() {
		r.Step++
		r.Series[run.Loss] = append(r.Series[run.Loss], run.Point{Step: r.Step, Value: math.Sin(float64(r.Step))})
		s.tell(0, views.Changed{})
		s.View()
	}
}

// From a key to the frame with its results, for each letter of the dev queries. The echo is the frame with the letter.
func BenchmarkKeystroke(b *testing.B) {
	s := opened(b, demo(b), 160, 48)
	s.turnTo(1)
	var keys []string
	for _, query := range s.workspace.Corpus().Split(corpus.Dev) {
		keys = append(append(keys, strings.Split(query.Text, "")...), "ctrl+u")
	}
	s.enter("a", "ctrl+u", "a")
	s.settle()
	typing := func(b *testing.B) {
		var echoes, results []time.Duration
		for i := 0; b.Loop(); i++ {
			start := time.Now()
			s.enter(keys[i%len(keys)])
			s.View()
			echoes = append(echoes, time.Since(start))
			s.settle()
			s.View()
			results = append(results, time.Since(start))
			time.Sleep(30 * time.Millisecond) // a fast typist
		}
		b.ReportMetric(0, "ns/op")
		for name, times := range map[string][]time.Duration{"echo": echoes, "results": results} {
			slices.Sort(times)
			b.ReportMetric(times[len(times)*95/100].Seconds()*1000, name+"-p95-ms")
		}
	}
	b.Run("idle", typing)

	other := b.TempDir()
	if _, err := engine.Init(other, engine.InitOptions{Preset: "demo", Set: []string{"sft.pseudo_epochs=1000"}}); err != nil {
		b.Fatal(err)
	}
	child := exec.Command(program(b), "-C", other, "train")
	if err := trainer.StartDetached(child); err != nil {
		b.Fatal(err)
	}
	defer func() { _, _ = child.Process.Kill(), child.Wait() }()
	opened(b, other, 160, 48).shows(" left")
	b.Run("training", typing)
}

// The share of a core that the real program takes on the trained demo, with a model loaded. Linux only.
func BenchmarkIdle(b *testing.B) {
	c := launch(b, 160, 48, program(b), "-C", demo(b))
	c.shows("finished")
	c.enter("2largest moon")
	c.shows("#1")
	time.Sleep(2 * time.Second)
	used := func() (total time.Duration) {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", c.Process.Pid))
		for _, path := range threads {
			var ran time.Duration
			if text, err := os.ReadFile(path); err == nil {
				_, _ = fmt.Sscan(string(text), &ran)
			}
			total += ran
		}
		return total
	}
	before := used()
	if before == 0 {
		b.Skip("there is no /proc to read the time from")
	}
	for b.Loop() {
		time.Sleep(10 * time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*(used()-before).Seconds()/b.Elapsed().Seconds(), "%core")
}

// From the program's start to its first screen, and to that of the trained demo.
func BenchmarkStart(b *testing.B) {
	ddro, dir := program(b), demo(b)
	var first, whole time.Duration
	for b.Loop() {
		start := time.Now()
		c := launch(b, 160, 48, ddro, "-C", dir)
		c.shows("1 Train")
		first += time.Since(start)
		c.shows("finished")
		whole += time.Since(start)
		_, _ = c.Process.Signal(syscall.SIGTERM), c.Wait()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(first.Seconds()*1000/float64(b.N), "first-ms")
	b.ReportMetric(whole.Seconds()*1000/float64(b.N), "open-ms")
}

// The real program on a demo that it has never trained, and then five values of β that it has not tried.
func BenchmarkFirstStart(b *testing.B) {
	ddro, seconds := program(b), map[string]float64{}
	for b.Loop() {
		b.Setenv("DDRO_CACHE", b.TempDir())
		start := time.Now()
		c := launch(b, 160, 48, ddro)
		reach := func(name, pattern string) {
			c.shows(pattern)
			seconds[name] += time.Since(start).Seconds()
		}
		reach("screen-s", "1 Train")
		c.shows("control") // the runs are listed, so the workspace is open
		c.enter("2largest moon")
		reach("searchable-s", `(?s)sft step \d.*#1`) // step 0 is the start from the content, which ranks
		reach("stepped-s", `(?s)sft step [1-9].*#1`)
		c.enter("\x1b1")
		reach("trained-s", "all finished")

		c.enter("4")
		c.shows("New trials")
		c.enter("b0.1 0.4 1.6 25.6 100\r")
		c.shows("r runs 5 trials")
		start = time.Now()
		c.enter("r")
		reach("trial-s", `β 0\.1 +\.\d{3}.* \d+/\d+/\d+`)
		reach("five-trials-s", "all tried")
		_, _ = c.Process.Signal(syscall.SIGTERM), c.Wait()
	}
	b.ReportMetric(0, "ns/op")
	for name, total := range seconds {
		b.ReportMetric(total/float64(b.N), name)
	}
}
