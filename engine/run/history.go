package run

import (
	"math"
	"time"
)

// State is where a run stands.
type State int

// The states of a run.
const (
	Queued  State = iota // waiting for a trainer
	Running              // a trainer is at work on it
	Done                 // finished, imported or external
	Halted               // stopped or cancelled on request
	Broken               // its trainer reported a failure
	Died                 // its trainer went without a closing event
)

func (s State) String() string {
	names := [...]string{"queued", "running", "done", "stopped", "failed", "died"}
	if s < 0 || int(s) >= len(names) {
		return "unknown"
	}
	return names[s]
}

// MarshalText makes a state a word in JSON.
func (s State) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Point is a value at a step.
type Point struct {
	Step  int
	Value float64
}

// Note is a warning from the trainer.
type Note struct {
	Step int
	Text string
}

// History is a run as its log tells it, without what a resume has superseded. It is a snapshot
// that never changes, so goroutines may share it; they must not write to its slices.
type History struct {
	Run           *Run
	State         State
	Job           Job // the Slurm job that holds it, if any
	Device, Stage string
	Step, Total   int
	Plan          []Stage
	// Preparing is the work in hand before the first step. Its Stage is empty at other times.
	Preparing struct {
		Stage       string
		Done, Total int
	}
	// Prepared is the last that was heard of that work, in any attempt.
	Prepared struct {
		Stage string
		Done  int
	}
	// Starts counts the latest attempts that all began at one step.
	Starts struct{ Step, Count int }

	Series         map[string][]Point // each in order of step
	Notes          []Note
	Failure        string        // why the run is Broken or Died
	Elapsed        time.Duration // over all attempts, without the time between them
	Setup          time.Duration // the part of it that passed before the steps were planned
	StepsPerSecond float64       // of late, dev checks included
}

// Left estimates how long a running run has to go. It is 0 when that is not known.
func (h *History) Left() time.Duration {
	if h.State != Running || h.StepsPerSecond <= 0 || h.Step >= h.Total {
		return 0
	}
	const longest = 100 * 365 * 24 * time.Hour
	seconds := min(float64(h.Total-h.Step)/h.StepsPerSecond, longest.Seconds())
	return time.Duration(seconds * float64(time.Second))
}

// Last returns the newest point of a series.
func (h *History) Last(name string) (Point, bool) {
	points := h.Series[name]
	if len(points) == 0 {
		return Point{}, false
	}
	return points[len(points)-1], true
}

// BestMRR is the series of the dev checks that the trainer marked as the best so far.
const BestMRR = "best_mrr"

// Best returns the dev check of the best checkpoint. Where none is marked, that is the earliest with the highest DevMRR.
func (h *History) Best() (best Point, found bool) {
	if marked, ok := h.Last(BestMRR); ok {
		return marked, true
	}
	for _, point := range h.Series[DevMRR] {
		if !math.IsNaN(point.Value) && (!found || point.Value > best.Value) {
			best, found = point, true
		}
	}
	return best, found
}
