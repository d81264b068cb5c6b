package cli

import (
	"path/filepath"
	"testing"

	"ddro/engine/exchange"
	"ddro/eval"
)

func TestWhatGoesOutComesBackWithItsScore(t *testing.T) {
	dir, out := trainedWorkspace(t), t.TempDir()
	model := filepath.Join(out, "model")
	want := decode[eval.Report](t, "-C", dir, "eval", "--run", "ddro", "--run", "bm25", "--trec", out, "--depth", "10", "--set", "precision=fp32").Systems
	succeed(t, "-C", dir, "export", model)
	fail(t, 1, "in the way", "-C", dir, "export", model)

	for i, source := range []string{model, filepath.Join(out, "bm25.run")} {
		got := decode[exchange.Imported](t, "-C", dir, "import", source)
		if got.Systems[0].Metrics["MRR@10"] != want[i].Metrics["MRR@10"] || got.Systems[0].Settings != want[i].Settings {
			t.Errorf("%s comes back as %+v, want %+v", source, got.Systems[0], want[i])
		}
	}
	contains(t, succeed(t, "-C", dir, "import", model).stdout, "Imported as model.", "output scaling on", "output scaling off")
	contains(t, succeed(t, "-C", dir, "eval").stdout, "model", "imported-bm25")
	fail(t, 2, "search.beams", "-C", dir, "import", model, "--set", "search.beams=0")
	contains(t, succeed(t, "-C", dir, "fetch").stderr, "nothing to fetch")
}
