package main

import "slices"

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
	controlRates = []string{"3e-5", "1e-4", "5e-4"}
	gentle       = []string{"1e-5", "5e-5"}
	bold         = []string{"2e-5", "1e-4"}

	// plain is the paper's stage: every pair of a relevant document and a BM25 negative.
	plain = []string{"ddro.objective=pairwise", "ddro.negatives_from=bm25", "ddro.pair_filter=0", "ddro.anchor=0", "ddro.batch=512", "ddro.epochs=1"}
	// taught adds BM25's preferences on fresh pseudo-queries.
	taught = []string{"ddro.teacher=bm25", "ddro.batch=512", "ddro.epochs=1"}

	preset = arm{name: "the preset", control: true}
	paper  = arm{name: "the paper's stage", set: with(plain, "ddro.beta=0.4"), rates: []string{"1e-6", "1e-5", "5e-5"}, control: true}
)

func with(base []string, more ...string) []string { return slices.Concat(base, more) }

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
		arms: append([]arm{paper}, betas()...),
	},
	{
		name: "objectives", caption: "Objectives and negatives", collection: "squad-lead", preset: "tiny", seeds: 3,
		arms: alternatives(bold),
	},
	{
		name: "paper-pq", caption: "The paper's pairwise stage, PQ docids", collection: "squad-lead", preset: "tiny", seeds: 3,
		set: []string{"docid.kind=pq"}, arms: []arm{paper, {name: "the preset"}},
	},
	{
		name: "short-sft", caption: "From an SFT of two passes", collection: "squad-lead", preset: "tiny", seeds: 3,
		set:  []string{"sft.indexing_epochs=2", "sft.pseudo_epochs=2", "sft.query_epochs=2"},
		arms: []arm{paper, preset},
	},
	{
		name: "graded", caption: "Graded labels", collection: "cranfield", preset: "tiny", seeds: 3,
		set:  []string{"pseudo.per_document=30", "ddro.teacher_queries=5"},
		arms: append([]arm{{name: "the preset"}}, alternatives(bold, "ddro.pair_filter=0")...),
	},
	{
		name: "paragraphs", caption: "20,963 documents", collection: "squad-paragraphs", preset: "tiny", seeds: 1,
		set:  []string{"pseudo.per_document=15", "sft.indexing_epochs=1", "sft.pseudo_epochs=6", "sft.query_epochs=6", "sft.masking=0.4", "sft.batch=2048", "sft.learning_rate=1e-3", "ddro.batch=1024", "ddro.epochs=1"},
		arms: []arm{preset},
	},
	{name: "demo", caption: "The demo", preset: "demo", seeds: 3, arms: []arm{preset}},
}
