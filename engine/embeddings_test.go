package engine

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ddro/engine/config"
	"ddro/engine/internal/encoder"
	"ddro/engine/progress"
	"ddro/engine/tensor/tensortest"
)

func TestASentenceEncoderGivesPyTorchsEmbeddings(t *testing.T) {
	w := moons(t)
	e, err := encoder.Open(pretrained, encoder.Options{Hardware: config.Config{Device: "cpu", Precision: "fp32"}, Cache: w.dir.Cache()})
	orFail(t, err)
	defer e.Close()
	var want []float32
	for _, c := range pretrainedCases(t) {
		want = append(want, c.Embedding...)
	}
	for _, source := range []string{"the encoder", "the cache"} {
		embedded := false
		got, err := encoder.Documents(t.Context(), e, w.corpus, w.dir.Cache(), func(progress.Update) { embedded = true })
		orFail(t, err)
		tensortest.Near(t, "embeddings from "+source, got, want, 1e-4)
		if embedded != (source == "the encoder") {
			t.Errorf("they did not come from %s", source)
		}
	}
}

func TestLayersThatCannotBeRunAreRefused(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{"1_Pooling/config.json", `{"pooling_mode_mean_tokens": true, "pooling_mode_cls_token": true}`, "cls_token and mean_tokens"},
		{"1_Pooling/config.json", `{"pooling_mode": "max"}`, "only by the mean"},
		{"2_Dense/config.json", `{"activation_function": "torch.nn.GELU"}`, "torch.nn.GELU"},
		{"2_Dense/config.json", `{"in_features": 9, "out_features": 12}`, "given vectors of 16"},
		{"3_Dense/config.json", `{"in_features": 12, "out_features": 12}`, "no tensor linear.bias"},
		{"modules.json", `[{"type": "sentence_transformers.models.LSTM"}]`, "LSTM"},
	} {
		dir := t.TempDir()
		orFail(t, os.CopyFS(dir, os.DirFS(pretrained)))
		orFail(t, os.WriteFile(filepath.Join(dir, c.file), []byte(c.content), 0o666))
		_, err := moons(t, "docid.kind=pq", "docid.parts=3", "docid.encoder="+dir).Index(t.Context(), "")
		refused(t, err, "docid.encoder", c.want)
	}
}

func TestPQFromAFileGroupsNearVectors(t *testing.T) {
	file := scratchFile(t, "e.txt", "[d3]\t0.1,5\n[d2]\t9,5.1\n[d1]\t0,-7\n")
	w := moons(t, "docid.kind=pq", "docid.parts=2", "docid.codes=2", "docid.embeddings="+file, "model.base="+pretrained)
	_, err := trainedPipeline(t, w)
	orFail(t, err)
	index, err := w.Index(t.Context(), "ddro")
	orFail(t, err)
	a, b, c := index.Table.Docid(0), index.Table.Docid(1), index.Table.Docid(2)
	// The codes start where the base model's 72 embeddings end.
	if all := slices.Concat(a, b, c); a[0] != c[0] || a[0] == b[0] || b[1] != c[1] || a[1] == b[1] || slices.Min(all) != 72 || slices.Max(all) != 75 {
		t.Errorf("the docids are %v, %v and %v", a, b, c)
	}
}

func TestFetchServesANodeWithoutANetwork(t *testing.T) {
	server := localHub(t, map[string]string{"q.tsv": "D1\tmethane\n"})
	w := moons(t, "model.base=lab/t5", "docid.kind=pq", "docid.parts=3", "docid.codes=2", "docid.encoder=lab/t5",
		"pseudo.generator=lab/absent", "pseudo.file=hf://datasets/lab/data/q.tsv")
	fetched, err := w.Fetch(t.Context(), nil)
	refused(t, err, "pseudo.generator", "lab/absent")
	if len(fetched) != 3 {
		t.Fatalf("fetched %v", fetched)
	}
	if unneeded, err := moons(t, "docid.kind=tu", "docid.encoder=lab/absent").Fetch(t.Context(), nil); err != nil || unneeded != nil {
		t.Errorf("for TU docids it fetched %v, %v", unneeded, err)
	}
	server.Close()
	t.Setenv("HF_HUB_OFFLINE", "1")
	_, err = trainedPipeline(t, w)
	orFail(t, err)
}
