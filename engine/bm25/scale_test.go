package bm25

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"

	"ddro/engine/corpus"
)

// writeZipf writes documents of 1,000 words, drawn by Zipf's law from five million.
func writeZipf(path string, documents int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1))
	var text []byte
	for doc := range documents {
		text = text[:0]
		for range 1000 {
			rank := int64(math.Exp(random.Float64() * math.Log(5e6)))
			text = strconv.AppendInt(append(text, " wo"...), rank, 36)
		}
		fmt.Fprintf(out, `{"_id": "D%d", "text": "%s"}`+"\n", doc, text)
	}
	return out.Flush()
}

// It needs 6 GB of disk. The peak counts the pages of the mapped files too.
func Benchmark320000Documents(b *testing.B) {
	source := corpus.Source{Path: filepath.Join(b.TempDir(), "corpus.jsonl")}
	if err := writeZipf(source.Path, 320_000); err != nil {
		b.Fatal(err)
	}
	timed := func(unit string, step func() error) {
		start := time.Now()
		if err := step(); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(time.Since(start).Seconds(), unit)
	}
	for b.Loop() {
		var c *corpus.Corpus
		var x *Index
		cache := b.TempDir()
		openCorpus := func() (err error) {
			c, err = corpus.Open(source, cache, nil)
			return err
		}
		openIndex := func() (err error) {
			x, err = Open(c, cache, Options{0.9, 0.4, "english"}, nil)
			return err
		}
		timed("s/read", openCorpus)
		timed("s/index", openIndex)
		_, _ = x.Close(), c.Close()
		timed("s/reopen", openCorpus)
		timed("s/reopen-index", openIndex)
		timed("s/1000-searches", func() error {
			for _, query := range c.Split(corpus.Dev) {
				x.Search(query.Text, BandsDepth)
			}
			return nil
		})
		_, _ = x.Close(), c.Close()
	}
	var usage syscall.Rusage
	if runtime.GOOS == "linux" && syscall.Getrusage(syscall.RUSAGE_SELF, &usage) == nil {
		b.ReportMetric(float64(usage.Maxrss)*1024/1e9, "GB-peak")
	}
}
