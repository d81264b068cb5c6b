package engine

import (
	"os"
	"path/filepath"
	"testing"
)

// With a batch of one pair, the steps count the queries that come with a negative. Any other source has one for all three.
func TestACollectionsOwnNegativesAreTrainedOnByDefault(t *testing.T) {
	data := scratchFile(t, "train.jsonl", `{"query": "clay", "pos": ["A kiln hardens clay."], "neg": ["A loom weaves cloth."]}
{"query": "cloth", "pos": ["A loom weaves cloth."], "neg": ["A mill grinds flour."]}
{"query": "flour", "pos": ["A mill grinds flour."], "neg": []}`)
	folder := filepath.Dir(data)
	for _, split := range []string{"dev", "test"} {
		row := `{"query": "` + split + ` kiln", "pos": ["A kiln hardens clay."]}`
		orFail(t, os.WriteFile(filepath.Join(folder, split+".jsonl"), []byte(row), 0o600))
	}
	w := moons(t, "data.path="+folder, "ddro.steps=0", "ddro.batch=1", "ddro.epochs=1")
	if h := trial(t, w); h.Step != 2 {
		t.Errorf("DDRO took %d steps, want 2", h.Step)
	}
}
