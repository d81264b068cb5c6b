package main

import (
	"fmt"
	"slices"
)

// An experiment is one workspace's table: SFT under some settings, and the arms that go on from it.
type experiment struct {
	name, caption string
	collection    string // a folder under -data; empty for the demo's
	preset        string
	set           []string
	seeds         int
	arms          []arm
}

// An arm is one way to run the preference stage.
type arm struct {
	name    string
	set     []string
	rates   []string // ddro.learning_rate is chosen among these; with none it is the preset's
	control bool     // it has a control of as many steps
}

var (
	gentle = []string{"1e-5", "5e-5"}
	bold   = []string{"2e-5", "1e-4"}

	// fromRandom is a model that has all to learn, as the paper's has. The rates above are for it.
	fromRandom = []string{"model.start=random", "docid.kind=tu", "ddro.objective=pairwise", "ddro.negatives=6", "ddro.batch=128", "ddro.epochs=2", "ddro.teacher="}

	// plain is the paper's stage: every pair of a relevant document and a BM25 negative.
	plain = []string{"ddro.objective=pairwise", "ddro.negatives_from=bm25", "ddro.pair_filter=0", "ddro.anchor=0", "ddro.batch=512", "ddro.epochs=1"}
	// taught adds BM25's preferences on fresh pseudo-queries.
	taught = []string{"ddro.teacher=bm25", "ddro.batch=512", "ddro.epochs=1"}

	preset = arm{name: "the preset", control: true}
	paper  = arm{name: "the paper's stage", set: with(plain, "ddro.beta=0.4"), rates: []string{"1e-6", "1e-5", "5e-5"}, control: true}
)

func with(base []string, more ...string) []string { return slices.Concat(base, more) }

// around gives a rate, and one on either side of it.
func around(rate float64) []string {
	return []string{fmt.Sprintf("%.2g", 0.3*rate), fmt.Sprint(rate), fmt.Sprintf("%.2g", 5*rate)}
}

// alternatives each change one thing from the pairwise objective on BM25's negatives, but for the last.
func alternatives(rates []string, set ...string) []arm {
	set = with(set, "ddro.negatives_from=bm25")
	return []arm{
		{name: "pairwise", set: with(set, "ddro.objective=pairwise"), rates: rates},
		{name: "softmax", set: with(set, "ddro.objective=softmax"), rates: rates},
		{name: "lambda", set: with(set, "ddro.objective=lambda"), rates: rates},
		{name: "anchored", set: with(set, "ddro.anchor=1"), rates: rates},
		{name: "beam negatives", set: with(set, "ddro.negatives_from=beam"), rates: rates, control: true},
		{name: "random negatives", set: with(set, "ddro.negatives_from=random"), rates: rates},
		{name: "teacher", set: slices.Concat(set, taught), rates: gentle},
		{name: "teacher, lambda, anchored, β 2", set: with(slices.Concat(set, taught), "ddro.objective=lambda", "ddro.anchor=1", "ddro.beta=2"), rates: gentle, control: true},
	}
}

// betas share a rate at which the policy moves. Dev may favour one at which it hardly does, and β is then of no account.
func betas() (arms []arm) {
	for _, beta := range []string{"0.1", "0.2", "0.4", "0.6", "0.8", "1"} {
		arms = append(arms, arm{name: "β " + beta, set: with(plain, "ddro.beta="+beta), rates: []string{"5e-5"}})
	}
	return arms
}

var experiments = []experiment{
	{
		name: "paper-tu", caption: "The paper's pairwise stage, TU docids", collection: "squad-lead", preset: "tiny", seeds: 3,
		set: fromRandom, arms: append([]arm{paper}, betas()...),
	},
	{
		name: "objectives", caption: "Objectives and negatives", collection: "squad-lead", preset: "tiny", seeds: 3,
		set: fromRandom, arms: alternatives(bold, "ddro.pair_filter=2"),
	},
	{
		name: "paper-pq", caption: "The paper's pairwise stage, PQ docids", collection: "squad-lead", preset: "tiny", seeds: 3,
		set: with(fromRandom, "docid.kind=pq"), arms: []arm{paper},
	},
	{
		name: "short-sft", caption: "From an SFT of two passes", collection: "squad-lead", preset: "tiny", seeds: 3,
		set:  with(fromRandom, "sft.indexing_epochs=2", "sft.pseudo_epochs=2", "sft.query_epochs=2"),
		arms: []arm{paper},
	},
	{
		name: "graded", caption: "Graded labels", collection: "cranfield", preset: "tiny", seeds: 3,
		set:  with(fromRandom, "pseudo.per_document=30", "ddro.teacher_queries=5"),
		arms: alternatives(bold),
	},
	{name: "lead", caption: "The defaults", collection: "squad-lead", preset: "tiny", seeds: 3, arms: []arm{preset}},
	{name: "cranfield", caption: "The defaults, on graded labels", collection: "cranfield", preset: "tiny", seeds: 3, arms: []arm{preset}},
	{name: "paragraphs", caption: "The defaults, on 20,963 documents", collection: "squad-paragraphs", preset: "tiny", seeds: 1, arms: []arm{preset}},
	{name: "demo", caption: "The demo", preset: "demo", seeds: 3, arms: []arm{preset}},
}
