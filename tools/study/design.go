package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// An experiment is one workspace's table: SFT under some settings, and the arms that go on from it.
type experiment struct {
	name, caption string
	collection    string // a folder under -data; empty for the demo's corpus
	preset        string // empty for tiny
	set           []string
	seeds         int
	arms          []arm
}

func (e experiment) collectionName() string { return cmp.Or(e.collection, "demo") }

// An arm is one way to run the preference stage.
type arm struct {
	name    string
	set     []string
	rates   []string // ddro.learning_rate is chosen among these; with none it is the preset's
	control []string // and a control's among these; with none it has no control
	ownSFT  bool     // its settings make another SFT, which gets a row too
}

func with(base []string, more ...string) []string { return slices.Concat(base, more) }

// change is an arm whose settings are parted by spaces.
func change(name, set string) arm { return arm{name: name, set: strings.Fields(set)} }

// remodel is a change that reaches back to SFT.
func remodel(name, set string) arm { return arm{name: name, set: strings.Fields(set), ownSFT: true} }

func betas(values ...float64) (arms []arm) {
	for _, beta := range values {
		arms = append(arms, change(fmt.Sprint("β ", beta), fmt.Sprint("ddro.beta=", beta)))
	}
	return arms
}

// taught is an arm that learns a teacher's own preferences.
func taught(teacher string, set ...string) arm {
	return arm{name: teacher, set: with(set, "ddro.objective=soft", "ddro.beta=1", "ddro.teacher="+teacher)}
}

var (
	// regime is the paper's, on a model from scratch that has all to learn.
	regime = strings.Fields(`model.start=random model.scoring=vocabulary search.length_penalty=1 docid.kind=tu
		sft.order=staged sft.batch=128 sft.learning_rate=2e-3 pseudo.per_document=30 sft.indexing_epochs=2 sft.pseudo_epochs=6 sft.query_epochs=6 sft.masking=0.3
		ddro.objective=pairwise ddro.beta=0.4 ddro.negatives_from=bm25 ddro.negatives=6 ddro.teacher= ddro.batch=512`)
	paper = []arm{{name: "DDRO", rates: []string{"2e-5", "1e-4"}, control: []string{"1e-4", "5e-4"}}}
)

var experiments = []experiment{
	{name: "lead", caption: "The defaults", collection: "squad-lead", seeds: 3, arms: []arm{{name: "DDRO", control: []string{"0.03", "0.1", "0.3"}}}},
	{name: "cranfield", caption: "The defaults", collection: "cranfield", seeds: 3, arms: []arm{
		{name: "DDRO", control: []string{"0.001", "0.003", "0.01"}},
		remodel("no smoothing", "model.smoothing=0"),
		remodel("cluster", "docid.kind=cluster"),
	}},
	{name: "beta", caption: "β", collection: "squad-lead", seeds: 1, arms: betas(0.1, 0.4, 1.6, 6.4, 25.6, 100)},
	{name: "stage", caption: "The preference stage's ingredients", collection: "squad-lead", seeds: 1, arms: []arm{
		{name: "the defaults"},
		change("no teacher", "ddro.teacher="),
		change("BM25 as the teacher", "ddro.teacher=bm25"),
		change("soft", "ddro.objective=soft ddro.beta=1"),
		change("noised queries", "ddro.masking=0.3"),
		change("negatives from the beam", "ddro.negatives_from=beam ddro.teacher_queries=0"),
		change("pairwise, from the beam", "ddro.objective=pairwise ddro.beta=0.4 ddro.negatives_from=beam ddro.teacher="),
	}},
	{name: "model", caption: "The model's ingredients", collection: "squad-lead", seeds: 1, arms: []arm{
		{name: "the defaults"},
		remodel("a start from the text alone", "model.start=text"),
		remodel("width 128", "model.width=128"),
		remodel("PyTorch's epsilon", "sft.epsilon=1e-8"),
		remodel("branch", "docid.kind=branch"),
		remodel("cluster", "docid.kind=cluster"),
		remodel("tu", "docid.kind=tu"),
	}},
	{name: "teachers-lead", caption: "Teachers", collection: "squad-lead", seeds: 1, arms: []arm{
		taught("terms"), taught("dense"), taught("terms+dense"),
		change("terms+dense, residual", "ddro.teacher=terms+dense"),
	}},
	{name: "teachers-demo", caption: "Teachers", seeds: 1, arms: []arm{
		{name: "the defaults", control: []string{"0.1"}},
		taught("terms"), taught("dense"), taught("terms+dense"),
		change("terms+dense, residual", "ddro.teacher=terms+dense"),
		taught("rerank:bm25", "rerank.depth=5", "ddro.negatives=4", "ddro.batch=1024"),
	}},
	{name: "small-demo", caption: "The small preset", preset: "small", seeds: 1, arms: []arm{{name: "DDRO", control: []string{"0.1"}}}},
	{name: "small-lead", caption: "The small preset", preset: "small", collection: "squad-lead", seeds: 3, arms: []arm{{name: "DDRO", control: []string{"0.1"}}}},
	{name: "paper-tu", caption: "The paper's regime, TU docids", seeds: 1, set: regime, arms: paper},
	{name: "paper-pq", caption: "The paper's regime, PQ docids", seeds: 1, set: with(regime, "docid.kind=pq"), arms: paper},
	{
		name: "paper-trie", caption: "The same under trie scoring, TU docids", seeds: 1,
		set: with(regime, "model.scoring=trie", "search.length_penalty=0"), arms: paper,
	},
	{name: "paragraphs", caption: "The defaults", collection: "squad-paragraphs", seeds: 3, arms: []arm{
		{name: "DDRO", control: []string{"0.003", "0.006", "0.012", "0.024"}},
	}},
}
