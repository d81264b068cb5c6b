package engine

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ddro/engine/run"
	"ddro/engine/tensor/tensortest"
)

func TestAModelStartsFromAnEncoder(t *testing.T) {
	tensortest.NoLeaks(t)
	w := moons(t, "model.encoder="+smallBERT(t, "encoder"), "model.encoder_width=4", "model.width=32")
	events, err := trainedPipeline(t, w)
	orFail(t, err)
	if !slices.ContainsFunc(events, func(e run.Event) bool { return strings.Contains(e.Text, "The encoder's vectors have the weight") }) {
		t.Error("the run does not say what weight it chose")
	}
	for _, query := range w.corpus.Split("test") {
		if got := searched(t, w, "sft", query.Text).Results[0]; got.Index != query.Best()[0] {
			t.Errorf("%s found %s", query.ID, got.Doc)
		}
	}
	grown := addComet(t, w)
	updates, err := grown.Updating().Plan("sft")
	orFail(t, err)
	embedded := func() int {
		files, _ := filepath.Glob(filepath.Join(w.dir.Cache(), "words", "*"))
		return len(files)
	}
	before := embedded()
	orFail(t, grown.Training().Train(t.Context(), updates, nil))
	if got := searched(t, grown, "sft", "comet with a tail").Results[0]; got.Doc != "D4" || embedded() == before {
		t.Errorf("after an update, %s is first, and the files of embedded words went from %d to %d", got.Doc, before, embedded())
	}
	with, err := w.systems.docids(t.Context(), "sft")
	orFail(t, err)
	orFail(t, w.Configure("model.encoder_words=0"))
	without, err := w.systems.docids(t.Context(), "")
	orFail(t, err)
	if with.Tokenizer.Size() <= without.Tokenizer.Size() {
		t.Errorf("the vocabulary has %d tokens with the encoder's words, and %d without", with.Tokenizer.Size(), without.Tokenizer.Size())
	}
	localHub(t, nil)
	_, err = trainedPipeline(t, moons(t, "model.encoder=lab/absent"))
	refused(t, err, "model.encoder", "lab/absent")
}
