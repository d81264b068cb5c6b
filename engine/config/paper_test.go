package config

import (
	"slices"
	"strings"
	"testing"
)

// official is the authors' recipe for MS MARCO (arXiv 2504.05181, and kidist-amde/ddro at cd5d1f7).
var official = []string{
	"docid.kind=tu", "docid.max_tokens=99",
	"docid.encoder=sentence-transformers/gtr-t5-base", "docid.parts=24", "docid.codes=256",
	"model.base=google-t5/t5-base", "model.trains=all", "model.dropout=0.1", "model.scoring=vocabulary", "model.output_scaling=auto", "model.input_tokens=64",
	"pseudo.per_document=10", "pseudo.generator=castorini/doc2query-t5-base-msmarco", "pseudo.top_k=10",
	"sft.order=staged", "sft.passages=10", "sft.passage_tokens=128",
	"sft.indexing_epochs=10", "sft.pseudo_epochs=20", "sft.query_epochs=10", "sft.learning_rate=1e-3", "sft.batch=128", "sft.epsilon=1e-8",
	"ddro.objective=pairwise", "ddro.negatives_from=bm25", "ddro.negatives=32", "ddro.beta=0.4", "ddro.learning_rate=1e-6",
	"ddro.batch=64", "ddro.epochs=2", "ddro.warmup=1000", "ddro.clip=0.5", "ddro.patience=1",
	"search.beams=15", "search.length_penalty=1", "search.precision=auto",
}

// Whatever the recipe does not name must be off, so a trick that tiny gains cannot slip into paper.
func TestThePaperPresetIsTheOfficialRecipeAndNoMore(t *testing.T) {
	paper, want := must(Preset("paper")), must(Config{}.With(official...))
	// A pretrained model has its own shape, and there is no teacher.
	unused := []string{"model.width", "model.heads", "model.feed_forward", "model.layers", "model.words", "model.start", "ddro.teacher_queries"}
	for _, key := range Diff(paper, want) {
		section, _, _ := strings.Cut(key, ".")
		if slices.Contains([]string{"docid", "model", "pseudo", "sft", "ddro", "search"}, section) && !slices.Contains(unused, key) {
			got, _ := paper.Get(key)
			right, _ := want.Get(key)
			t.Errorf("%s is %q, and the authors' is %q: set it in assets/presets/paper.toml", key, got, right)
		}
	}
}
