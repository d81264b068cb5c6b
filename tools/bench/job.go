package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"ddro/engine/tensor"
)

// The work that a job can ask for. The first four are measured.
const (
	workQuery     = "query"
	workEvaluate  = "evaluate"
	workSFT       = "sft"
	workDDRO      = "ddro"
	workWeights   = "weights"
	workReference = "reference"
	workLimits    = "limits"
	workExport    = "export"
	workExact     = "exact"
)

// A job is one measurement, which has a process to itself so that its peak memory is its own.
type job struct {
	side
	Work            string
	Weights, Docids string // a Hugging Face folder, and a docid table
	Graphs          string // the folder of ONNX Runtime's
	Device, Scoring string
	Threads         int
	Profile         string  // ours alone
	Budget          float64 // seconds of timed work
	Least           int     // the queries or steps to time whatever the budget

	Queries [][]int32
	Docs    []int // workExact: one for each query
	Beams   int
	Penalty float64

	Batches          batches
	BatchSize        int
	Rate, Clip, Beta float64

	Start      string // workWeights: the folder to start from; empty for random weights of t5-base's shape
	Vocabulary int    // workWeights: the tokens that the docids need
}

// A result is what a side makes of a job.
type result struct {
	Seconds   []float64 // of each query in turn, going round them; or of an example or pair in each step
	Rankings  [][]hit
	Losses    []float64 // of the first batch, before and after one step on it
	LogProbs  []float64 // workExact
	BestBatch int
	Cost      cost // ours alone, of one query, example or pair
	Batches   batches
	Limits    []limit

	Torch, Stack string
	PeakMB       float64
}

type hit struct {
	Doc   int
	Score float64
}

// allocator gives the peers the settings that ddro gives glibc's allocator, in native/process.cpp.
var allocator = []string{"MALLOC_ARENA_MAX=1", "MALLOC_MMAP_THRESHOLD_=1073741824", "MALLOC_TRIM_THRESHOLD_=1073741824"}

// hugePages gives the search peers what ddro's packed weights have, in native/kernel.cpp.
const hugePages = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1"

// spawn does a job in a new process. Its file stays, for a profiler to run again with -job.
func (b *bench) spawn(name string, j job) (r result, err error) {
	j.Device, j.Threads = b.device, b.threads
	in, out := filepath.Join(b.dir, "jobs", name+".json"), filepath.Join(b.dir, "jobs", name+".result.json")
	if err := writeJSON(in, j); err != nil {
		return r, err
	}
	self, err := os.Executable()
	if err != nil {
		return r, err
	}
	command, advice := exec.Command(self, "-job", in, out), ""
	if j.Engine != ours {
		command = exec.Command(b.python, filepath.Join("tools", "bench", "peer.py"), in, out)
		command.Env = append(os.Environ(), allocator...)
		if j.Work == workQuery || j.Work == workEvaluate {
			command.Env = append(command.Env, hugePages)
		}
		advice = `; DDRO_PYTHON must name a Python with tools/bench/requirements.txt, as under "make bench"`
	}
	command.Stdout, command.Stderr = os.Stderr, os.Stderr
	if err := command.Run(); err != nil {
		return r, fmt.Errorf("%s: %w%s", command, err, advice)
	}
	if err := readJSON(out, &r); err != nil {
		return r, err
	}
	if r.Torch != "" && r.Torch != tensor.Version() {
		return r, fmt.Errorf("the peer has torch %s, and ours libtorch %s: install torch==%[2]s for %s", r.Torch, tensor.Version(), b.python)
	}
	r.PeakMB = float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / (1 << 10)
	if runtime.GOOS == "darwin" { // which counts bytes
		r.PeakMB /= 1 << 10
	}
	return r, nil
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
