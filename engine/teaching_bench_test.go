package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/models"
	"ddro/engine/internal/retriever"
	"ddro/engine/train"
	"ddro/eval"
)

// copyOfNamed copies the folder that an environment variable names, and skips the benchmark without one.
func copyOfNamed(b *testing.B, variable string) string {
	if os.Getenv(variable) == "" {
		b.Skip("set " + variable)
	}
	dir := filepath.Join(b.TempDir(), "copy")
	orFail(b, os.CopyFS(dir, os.DirFS(os.Getenv(variable))))
	return dir
}

// timed gives the seconds that some work takes on the clock, and of the processor.
func timed(work func()) (wall, cpu float64) {
	used := func() float64 {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
	}
	start, before := time.Now(), used()
	work()
	return time.Since(start).Seconds(), used() - before
}

// BenchmarkTeaching teaches twenty dev misses of the workspace in DDRO_WORKSPACE, and sets plain
// fine-tuning on the same twenty beside it.
func BenchmarkTeaching(b *testing.B) {
	const misses = 20
	w, ctx := reopened(b, copyOfNamed(b, "DDRO_WORKSPACE")), b.Context()
	parent, err := w.systems.model("ddro")
	orFail(b, err)
	moves, err := w.evaluator.Moves(ctx, parent, parent, corpus.Dev, 0, nil)
	orFail(b, err)
	missed := slices.DeleteFunc(w.corpus.Split(corpus.Dev), func(q corpus.Query) bool {
		return len(q.Best()) == 0 || !slices.ContainsFunc(moves, func(m diagnosis.Move) bool { return m.ID == q.ID && m.Before != 1 })
	})
	missed = evaluate.Sample(missed, misses)

	// Each call teaches all of the feedback afresh, so the fixes between the first and the last need no calls of their own.
	var said []diagnosis.Feedback
	for _, query := range missed {
		said = append(said, diagnosis.Feedback{Query: query.Text, Doc: w.corpus.ID(query.Best()[0])})
	}
	for _, further := range [][]diagnosis.Feedback{said[:1], said[1:]} {
		var taught Taught
		wall, cpu := timed(func() { taught, err = w.Teaching().Teach(ctx, "ddro", further, nil) })
		orFail(b, err)
		b.Logf("%d fixes: %.1f s, %.1f s of CPU, %d steps; dev %.4f → %.4f", len(taught.Lessons), wall, cpu, taught.Steps, taught.Dev.Before, taught.Dev.After)
	}

	sets := map[string][]corpus.Query{"the twenty": missed, "reworded": reworded(missed), "test": w.corpus.Split(corpus.Test)}
	for _, query := range sets["test"] {
		if slices.ContainsFunc(missed, func(q corpus.Query) bool { return query.Grade(q.Best()[0]) > 0 }) {
			sets["test, same documents"] = append(sets["test, same documents"], query)
		}
	}
	taught, err := w.systems.model("taught")
	orFail(b, err)
	retrieve := func(m *retriever.Model) func([]corpus.Query) (eval.Run, error) {
		return func(queries []corpus.Query) (eval.Run, error) { return m.Retrieve(ctx, queries, retriever.TopK, nil) }
	}
	systems := map[string]func([]corpus.Query) (eval.Run, error){"ddro": retrieve(parent), "taught": retrieve(taught), "fine-tuned": fineTuned(b, parent, missed)}
	for _, system := range []string{"ddro", "taught", "fine-tuned"} {
		var line []string
		for _, name := range []string{"the twenty", "reworded", "test, same documents", "test"} {
			rankings, err := systems[system](sets[name])
			orFail(b, err)
			line = append(line, name+": "+firstAndMRR(w.corpus, sets[name], rankings))
		}
		b.Log(system + "\t" + strings.Join(line, "; "))
	}
}

func firstAndMRR(c *corpus.Corpus, queries []corpus.Query, rankings eval.Run) string {
	first, sum := 0, 0.0
	for _, query := range queries {
		rank := 1 + slices.IndexFunc(rankings[query.ID], func(hit eval.Hit) bool {
			doc, _ := c.Index(hit.Doc)
			return query.Grade(doc) > 0
		})
		if rank == 1 {
			first++
		}
		if rank > 0 {
			sum += 1 / float64(rank)
		}
	}
	return fmt.Sprintf("%d/%d first, MRR@10 %.4f", first, len(queries), sum/float64(len(queries)))
}

// reworded gives five variants of each query, each without about a third of its words.
func reworded(queries []corpus.Query) (variants []corpus.Query) {
	random := train.Random(0, "rewording")
	for _, query := range queries {
		words := strings.Fields(query.Text)
		for n := range 5 {
			var kept []string
			for _, i := range random.Perm(len(words))[:max(1, len(words)*2/3)] {
				kept = append(kept, words[i])
			}
			variants = append(variants, corpus.Query{ID: fmt.Sprint(query.ID, "-", n), Text: strings.Join(kept, " "), Judgments: query.Judgments})
		}
	}
	return variants
}

// fineTuned continues SFT, at its own settings, on each query in turn until its document is first.
func fineTuned(b *testing.B, parent *retriever.Model, queries []corpus.Query) func([]corpus.Query) (eval.Run, error) {
	const mostSteps = 100
	c, ctx := parent.Run.Settings, b.Context()
	docids, err := parent.Docids(ctx, nil)
	orFail(b, err)
	options, err := models.Compute(parent.Settings)
	orFail(b, err)
	options.Trainable, options.EmbeddingsOnly = true, c.Model.EmbeddingsOnly()
	best, _ := parent.Run.Best()
	model, err := models.Load(best.Dir, docids, c, options)
	orFail(b, err)
	b.Cleanup(model.Close)
	p := models.Policy(model, docids, c)
	retrieve := func(queries []corpus.Query) (eval.Run, error) {
		answers, err := p.Search(ctx, docids.Index(parent.Title), models.Inputs(docids, c, queries), parent.Options(), nil)
		return retriever.AsRun(queries, answers), err
	}
	for _, query := range queries {
		optimiser := train.Optimiser{Policy: p, Epsilon: c.SFT.Epsilon, Clip: c.SFT.Clip, EmbeddingRate: c.SFT.EmbeddingLearningRate / c.SFT.LearningRate}
		batch := train.Likelihood([]train.Example{{Input: models.Input(docids, c, query.Text), Doc: int32(query.Best()[0])}}, docids.Table)
		batch.Rate = c.SFT.LearningRate
		for step := 1; step <= mostSteps; step++ {
			rankings, err := retrieve([]corpus.Query{query})
			orFail(b, err)
			if rankings[query.ID][0].Doc == docids.Table.Doc(query.Best()[0]) {
				break
			}
			_, err = optimiser.Step(step, batch)
			orFail(b, err)
		}
		optimiser.Close()
	}
	return retrieve
}
