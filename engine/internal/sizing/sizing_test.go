package sizing

import (
	"fmt"
	"strings"
	"testing"

	"ddro/engine/config"
	"ddro/engine/corpus"
)

var laptop = Machine{Hardware: "cpu fp32", FLOPS: 100e9, Threads: 2, Bytes: 16e9}

// plan fits tiny to n documents, each with a training query, whose titles follow a format.
func plan(t *testing.T, n int, title string, r Request) (Plan, error) {
	t.Helper()
	var documents []corpus.Document
	var queries []corpus.Query
	for i := range n {
		documents = append(documents, corpus.Document{ID: fmt.Sprint(i), Title: fmt.Sprintf(title, i), Text: "some text"})
		queries = append(queries, corpus.Query{ID: fmt.Sprint(i), Text: fmt.Sprint("what is there to say of ", i), Judgments: []corpus.Judgment{{Doc: i, Grade: 1}}})
	}
	c, err := corpus.New(documents, map[string][]corpus.Query{corpus.Train: queries})
	if err != nil {
		t.Fatal(err)
	}
	r.Preset, err = config.Preset("tiny")
	if err != nil {
		t.Fatal(err)
	}
	if r.Machine == (Machine{}) {
		r.Machine = laptop
	}
	return Fit(c, r)
}

func TestTheCollectionChoosesKindAndWidth(t *testing.T) {
	for _, c := range []struct {
		documents   int
		title, kind string
		width       int
		reason      string
	}{
		{30, "w%d", "branch", 64, "tell them apart"},
		{300, "the w%d", "atomic", 320, `100% of the documents' names share their first word, such as "the"`},
		{3000, "w%d", "branch", 512, "tell them apart"},
	} {
		p, err := plan(t, c.documents, c.title, Request{})
		if err != nil || p.Settings.Docid.Kind != c.kind || p.Settings.Model.Width != c.width || !strings.Contains(p.Reasons[0], c.reason) {
			t.Errorf("%+v: got %s, %d wide, %q, %v", c, p.Settings.Docid.Kind, p.Settings.Model.Width, p.Reasons, err)
		}
	}
}

func TestManyQueriesOnManyDocumentsGetASecondPass(t *testing.T) {
	preset, err := config.Preset("tiny")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ documents, examples, steps int }{
		{20_000, 10_000, 118}, // once, in batches of 256 queries
		{500, 50_700, 50},     // once, in batches of 1,024
		{20_000, 82_400, 200},
		{20_000, 1_000_000, 234}, // as many as two passes over the most that SFT takes
	} {
		s := survey{documents: c.documents, examples: c.examples}
		settings, err := preset.With(s.choose(preset).set...)
		if _, _, _, steps := s.work(settings); err != nil || int(steps) != c.steps {
			t.Errorf("%+v: DDRO takes %g steps; %v", c, steps, err)
		}
	}
}

func TestWhatTheUserSetsStands(t *testing.T) {
	p, err := plan(t, 3000, "the w%d", Request{Set: []string{"docid.kind=branch", "model.width=256"}, Minutes: 0.2})
	if err != nil || p.Settings.Docid.Kind != "branch" || p.Settings.Model.Width != 256 || len(p.Reasons) > 0 {
		t.Errorf("got %+v, %q, %v", p.Settings.Model, p.Reasons, err)
	}
}

func TestAnotherStartGetsARecipeThatCanTrainIt(t *testing.T) {
	for _, set := range []string{"model.start=random", "model.base=some/t5"} {
		p, err := plan(t, 30, "w%d", Request{Set: []string{set}})
		if err != nil || p.Settings.SFT.LearningRate < 1e-4 || p.Settings.SFT.QueryEpochs < 2 {
			t.Errorf("%s: got %+v, %v", set, p.Settings.SFT, err)
		}
	}
}

func TestTheEstimateCountsAnEncodersWork(t *testing.T) {
	without, _ := plan(t, 300, "w%d", Request{Set: []string{"model.width=256"}})
	with, err := plan(t, 300, "w%d", Request{Set: []string{"model.width=256", "model.encoder=some/encoder"}})
	if err != nil || with.Estimate.Seconds <= without.Estimate.Seconds+1 {
		t.Errorf("with an encoder: %v, %v; without: %v", with.Estimate, err, without.Estimate)
	}
}

func TestBudgetsOfTimeAndMemory(t *testing.T) {
	full, _ := plan(t, 20000, "w%d", Request{})
	for _, share := range []float64{2, 0.6, 0.1} {
		minutes := share * full.Estimate.Seconds / 60
		p, err := plan(t, 20000, "w%d", Request{Minutes: minutes})
		if err != nil || p.Estimate.Seconds > 60*minutes || (p.Settings == full.Settings) != (share > 1) || (p.Settings.Model.Width == 512) != (share > 0.5) {
			t.Errorf("%.1f minutes: %v, %d wide, %v", minutes, p.Estimate, p.Settings.Model.Width, err)
		}
	}
	if _, err := plan(t, 20000, "w%d", Request{Minutes: 0.01}); err == nil || !strings.Contains(err.Error(), "too few") {
		t.Errorf("got %v", err)
	}
	cramped := laptop
	cramped.Bytes = full.Estimate.Bytes * 5 / 4
	if p, err := plan(t, 20000, "w%d", Request{Machine: cramped}); err != nil || p.Settings.Model.Width >= 512 {
		t.Errorf("with little memory it is %d wide: %v", p.Settings.Model.Width, err)
	}
}
