// Command encoders measures embedding and reranking against sentence-transformers and ONNX Runtime, on
// the same texts, threads and precision. It runs from the repository's root, and fails if the results
// disagree; a missed target is only reported.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"ddro/engine/tensor"
	"ddro/internal/table"
)

const (
	target    = 1.3  // times sentence-transformers' documents a second
	tolerance = 1e-4 // in any element of a vector, or any score
)

// A job is what both sides do. peer.py reads it as JSON.
type job struct {
	Encoder      string   `json:"encoder"` // a folder
	CrossEncoder string   `json:"cross_encoder"`
	Documents    []string `json:"documents"` // to embed
	Lists        []list   `json:"lists"`     // to rerank
	Threads      int      `json:"threads"`
	Rounds       int      `json:"rounds"`
	Exports      string   `json:"exports"` // the folder for the ONNX files
}

type list struct {
	Query     string   `json:"query"`
	Documents []string `json:"documents"`
}

// A result is one side's fastest round of one task, from texts to numbers.
type result struct {
	Seconds float64   `json:"seconds"`
	Values  []float32 `json:"values"`
}

// results are by task: embed and rerank.
type results map[string]result

func main() {
	var j job
	var s sample
	flag.StringVar(&s.data, "data", "../shared/data/squad-paragraphs", "the collection's `folder`")
	flag.IntVar(&s.documents, "documents", 128, "how many to embed, evenly spaced through the collection")
	flag.IntVar(&s.queries, "queries", 1, "how many test queries to rerank for")
	flag.IntVar(&s.depth, "depth", 100, "how many of BM25's documents to rerank for each")
	flag.StringVar(&j.Encoder, "encoder", "sentence-transformers/all-MiniLM-L6-v2", "a hub name or a folder, of a BERT with mean pooling and no prefixes")
	flag.StringVar(&j.CrossEncoder, "cross-encoder", "cross-encoder/ms-marco-MiniLM-L6-v2", "a hub name or a folder")
	flag.IntVar(&j.Threads, "threads", runtime.GOMAXPROCS(0), "for every side")
	flag.IntVar(&j.Rounds, "rounds", 2, "time each task this often, and keep the fastest")
	format := flag.String("format", "text", "text or markdown")
	flag.Parse()
	if err := run(j, s, *format); err != nil {
		fmt.Fprintln(os.Stderr, "encoders:", err)
		os.Exit(1)
	}
}

func run(j job, s sample, format string) error {
	if min(s.documents, s.queries, s.depth, j.Threads, j.Rounds) < 1 {
		return fmt.Errorf("each count must be 1 or more")
	}
	ctx := context.Background()
	runtime.GOMAXPROCS(tensor.SetThreads(j.Threads))
	j.Exports = filepath.Join("bin", "bench", "onnx")
	if err := j.fill(ctx, s); err != nil {
		return err
	}
	ours, err := j.ours(ctx)
	if err != nil {
		return err
	}
	peers, err := j.peers(ctx)
	if err != nil {
		return err
	}
	return j.report(ours, peers["sentence-transformers"], peers["onnxruntime"], format)
}

func (j job) peers(ctx context.Context) (peers map[string]results, err error) {
	input, err := json.Marshal(j)
	if err != nil {
		return nil, err
	}
	peer := exec.CommandContext(ctx, cmp.Or(os.Getenv("DDRO_PYTHON"), "python3"), filepath.Join("tools", "bench", "encoders", "peer.py"))
	peer.Stdin, peer.Stderr = bytes.NewReader(input), os.Stderr
	// The allocator settings that ddro gives itself.
	peer.Env = append(os.Environ(), "MALLOC_ARENA_MAX=1", "MALLOC_MMAP_THRESHOLD_=1073741824", "MALLOC_TRIM_THRESHOLD_=1073741824")
	output, err := peer.Output()
	if err != nil {
		return nil, fmt.Errorf("the peer failed (%w): DDRO_PYTHON must have tools/requirements.txt", err)
	}
	return peers, json.Unmarshal(output, &peers)
}

func (j job) report(ours, torch, onnx results, format string) error {
	t := table.Table{
		Caption: fmt.Sprintf("Documents a second, in fp32 with -threads %d, tokenising included", j.Threads),
		Header:  []string{"task", "documents", "ddro", "sentence-transformers", "times", "ONNX Runtime", "times", "largest difference"},
		Notes:   []string{"The peers sort by length, and each has the faster of batches of 8 and 32."},
	}
	var disagreement error
	for _, task := range []string{"embed", "rerank"} {
		count := len(j.Documents)
		if task == "rerank" {
			count = len(ours[task].Values)
		}
		rate := func(side results) string { return fmt.Sprintf("%.1f", float64(count)/side[task].Seconds) }
		times := func(peer results) float64 { return peer[task].Seconds / ours[task].Seconds }
		gap := max(difference(ours[task].Values, torch[task].Values), difference(ours[task].Values, onnx[task].Values))
		t.Rows = append(t.Rows, []string{
			task, fmt.Sprint(count), rate(ours), rate(torch), fmt.Sprintf("%.2f", times(torch)), rate(onnx), fmt.Sprintf("%.2f", times(onnx)), fmt.Sprintf("%.0e", gap),
		})
		if times(torch) < target {
			t.Notes = append(t.Notes, fmt.Sprintf("%s misses the target of %v times sentence-transformers.", task, target))
		}
		if !(gap <= tolerance) {
			disagreement = fmt.Errorf("%s: the results differ by %g, which is over %g", task, gap, tolerance)
		}
	}
	return cmp.Or(t.Write(os.Stdout, format), disagreement)
}

func difference(ours, theirs []float32) float64 {
	if len(ours) != len(theirs) || len(ours) == 0 {
		return math.Inf(1)
	}
	gaps := make([]float64, len(ours))
	for i := range gaps {
		gaps[i] = math.Abs(float64(ours[i] - theirs[i]))
	}
	return slices.Max(gaps)
}
