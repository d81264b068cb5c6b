package engine

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"ddro/engine/exchange"
	"ddro/engine/t5"
	"ddro/engine/tensor"
)

// anyHead gives a checkpoint of the pretrained tokenizer, with a head that is tied or not and scaled or not.
func anyHead(t *testing.T, tied, scaled bool) string {
	dir := t.TempDir()
	orFail(t, os.CopyFS(dir, os.DirFS(pretrained)))
	shape, err := t5.ReadConfig(dir)
	orFail(t, err)
	shape.Tied, shape.ScaleOutput = tied, scaled
	model, err := t5.New(shape, t5.Options{Device: tensor.CPU, Precision: tensor.Float32, Trainable: true}, 1)
	orFail(t, err)
	defer model.Close()
	orFail(t, model.Save(dir))
	return dir
}

func TestAnExportedHeadMeansOneThingAndScoresAsBefore(t *testing.T) {
	w, table := moons(t), scratchFile(t, "docids.txt", moonsTable)
	for _, head := range [][2]bool{{true, true}, {true, false}, {false, true}, {false, false}} {
		before, err := Import(t.Context(), w.Dir(), exchange.ImportOptions{
			Source: anyHead(t, head[0], head[1]), Docids: table, Set: []string{"model.scoring=trie", "search.beams=exact", "search.length_penalty=0"},
		})
		orFail(t, err)
		dir := t.TempDir()
		_, err = w.Export(t.Context(), before.ID, dir)
		orFail(t, err)
		// transformers 4 reads the one key, and 5 the other.
		if shape, err := t5.ReadConfig(dir); err != nil || shape.Tied != head[0] || shape.ScaleOutput != shape.Tied {
			t.Errorf("the head %v was exported as %+v, %v", head, shape, err)
		}
		after, err := Import(t.Context(), w.Dir(), exchange.ImportOptions{Source: dir})
		orFail(t, err)
		want, err := w.Search(t.Context(), before.ID, "ice", w.SearchOptions(before.ID))
		orFail(t, err)
		got, err := w.Search(t.Context(), after.ID, "ice", w.SearchOptions(after.ID))
		orFail(t, err)
		for i, result := range want.Results {
			if got.Options.Beams != want.Options.Beams || got.Results[i].Doc != result.Doc || math.Abs(got.Results[i].Score-result.Score) > 1e-5 {
				t.Errorf("the head %v gives %+v, and before its export %+v", head, got.Results[i], result)
			}
		}
	}
}

func TestExportOverwritesNothing(t *testing.T) {
	w := moons(t)
	imported, err := importInto(t, w.Dir(), moonsTable, exchange.ImportOptions{})
	orFail(t, err)
	file := scratchFile(t, "notes.txt", "mine")
	for _, dir := range []string{file, filepath.Dir(file)} {
		_, err := w.Export(t.Context(), imported.Run, dir)
		refused(t, err, "in the way")
	}
	if data, _ := os.ReadFile(file); string(data) != "mine" {
		t.Errorf("the file now holds %q", data)
	}
	_, err = w.Export(t.Context(), BM25, t.TempDir())
	refused(t, err, "no model")
}
