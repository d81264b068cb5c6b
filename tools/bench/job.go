package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
)

// The work that a job can ask for. The peer does the first four.
const (
	workQuery     = "query"
	workEvaluate  = "evaluate"
	workSFT       = "sft"
	workDDRO      = "ddro"
	workWeights   = "weights"
	workReference = "reference"
	workLimits    = "limits"
)

// A job is one measurement, which has a process to itself so that its peak memory is its own.
type job struct {
	Work            string
	Weights, Docids string // a Hugging Face folder, and a docid table
	Device, Scoring string
	Threads         int
	BestPrecision   bool    // ours alone: the peer computes in fp32
	Profile         string  // ours alone
	Budget          float64 // seconds
	Least           int     // the queries, steps or batch sizes to try whatever the budget

	Queries [][]int32
	Beams   int

	Batches          batches
	BatchSize        int
	Rate, Clip, Beta float64

	Start      string // workWeights: the folder to start from; empty for random weights of t5-base's shape
	Vocabulary int    // workWeights: the tokens that the docids need
}

// A result is what either side makes of a job.
type result struct {
	Seconds   []float64 // a query, example or pair, in each timed call
	Grouped   []float64 // the same for the peer's length-grouped batches
	Rankings  [][]int
	Losses    []float64 // of the first batch, before and after one step on it
	BestBatch int
	Tried     []int
	Cost      cost // ours alone, of one query, example or pair
	Batches   batches
	Limits    []limit

	Torch, Stack string
	PeakMB       float64
}

// ours does a job in a new process of this program. Its file stays, for a profiler to run again with -job.
func (b *bench) ours(name string, j job) (result, error) {
	self, err := os.Executable()
	if err != nil {
		return result{}, err
	}
	return b.spawn(name, j, self, "-job")
}

func (b *bench) spawn(name string, j job, program string, args ...string) (r result, err error) {
	j.Device, j.Threads = b.device, b.threads
	in, out := filepath.Join(b.dir, "jobs", name+".json"), filepath.Join(b.dir, "jobs", name+".result.json")
	if err := writeJSON(in, j); err != nil {
		return r, err
	}
	command := exec.Command(program, append(args, in, out)...)
	command.Stdout, command.Stderr = os.Stderr, os.Stderr
	if err := command.Run(); err != nil {
		return r, fmt.Errorf("%s: %w", command, err)
	}
	err = readJSON(out, &r)
	r.PeakMB = float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / (1 << 10)
	if runtime.GOOS == "darwin" { // which counts bytes
		r.PeakMB /= 1 << 10
	}
	return r, err
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, append(data, '\n'), 0o666)
}
