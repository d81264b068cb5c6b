package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// open gives a catalog of two documents, with these training queries.
func open(dir workdir.Dir, today *config.Config, queries ...string) *Catalog {
	var train []corpus.Query
	for _, text := range queries {
		train = append(train, corpus.Query{ID: text, Text: text})
	}
	collection := must(corpus.New([]corpus.Document{{ID: "a"}, {ID: "b"}}, map[string][]corpus.Query{corpus.Train: train}))
	return New(dir, collection, func() config.Config { return *today }, []string{"bm25"})
}

func fresh(t testing.TB, queries ...string) (*Catalog, *config.Config) {
	today := must(must(config.Preset("tiny")).With("docid.kind=tu", "search.length_penalty=0", "ddro.teacher="))
	return open(workdir.Dir(t.TempDir()), &today, queries...), &today
}

func sft(c *Catalog, assignments ...string) *run.Run {
	return must(c.Create(run.Manifest{Kind: run.SFT, Settings: must(c.today().With(assignments...))}))
}

func TestTheLengthPenaltyMakesANewRunAndHidesNoOldOne(t *testing.T) {
	c, today := fresh(t)
	first := sft(c)
	today.Search.LengthPenalty = 1
	if got := c.Label(first); got != "sft" {
		t.Errorf("alone, it is %s", got)
	}
	second := sft(c)
	if a, b := c.Label(first), c.Label(second); a != "sft-search.length_penalty-0" || b != "sft" {
		t.Errorf("they are %s and %s", a, b)
	}
	today.Search.LengthPenalty = 0
	if got := must(c.Run("sft")); got.ID != first.ID {
		t.Errorf("sft is %s, want %s", got.ID, first.ID)
	}
}

func TestALocalModelIsKnownByItsContent(t *testing.T) {
	for _, setting := range []string{"model.base", "pseudo.generator", "docid.encoder"} {
		c, today := fresh(t)
		*today = must(today.With(setting+"=model", "docid.kind=pq", "docid.encoder=model"))
		if setting != "docid.encoder" {
			today.Docid.Kind = "tu"
		}
		put := func(name, content string) {
			must(0, os.MkdirAll(filepath.Dir(c.dir.Path("model", name)), 0o700))
			must(0, os.WriteFile(c.dir.Path("model", name), []byte(content), 0o600))
		}
		put("model.safetensors", "old")
		old, generated := sft(c), must(c.GeneratedName(*today))
		put("README.md", "notes")
		if sft(c).ID != old.ID {
			t.Errorf("%s: a README made a new run", setting)
		}
		put("2_Dense/model.safetensors", "newer")
		newer := sft(c)
		if newer.ID == old.ID || c.CheckUnchanged(old) == nil || c.Label(newer) != "sft" {
			t.Errorf("%s: new weights gave %s after %s", setting, newer.ID, old.ID)
		}
		if same := must(c.GeneratedName(*today)) == generated; same == (setting == "pseudo.generator") {
			t.Errorf("%s: the generated queries are the same: %v", setting, same)
		}
		must(0, os.RemoveAll(c.dir.Path("model")))
		if sft(c).ID != newer.ID {
			t.Errorf("%s: a deleted folder made a new run", setting)
		}
	}
}

func TestARunIsFoundByItsKeyWhateverItsFolder(t *testing.T) {
	c, _ := fresh(t)
	first := sft(c)
	must(0, os.Rename(first.Dir, c.dir.Path("runs", "mine")))
	if got := sft(c).ID; got != "mine" {
		t.Errorf("got %s", got)
	}
	must(0, os.RemoveAll(c.dir.Path("runs", "mine")))
	must(0, os.Rename(sft(c, "seed=9").Dir, first.Dir))
	if again := sft(c); again.Key != first.Key || again.ID == first.ID {
		t.Errorf("with another run in its folder, got %+v", again)
	}
}

func TestARunAnswersForWhatItsParentLearnt(t *testing.T) {
	c, today := fresh(t, "Red planet?")
	parent := sft(c)
	c = open(c.dir, today, "gas giant")
	child := must(c.Create(run.Manifest{Kind: run.DDRO, Parent: parent.ID, Settings: *today}))
	c = open(c.dir, today, "blue moon")
	learnt := must(c.Learnt(child))
	if w := learnt.Wordings; len(w) != 2 || !w.Has("red planet") || !w.Has("gas giant") || learnt.Uncertain != nil {
		t.Errorf("got %+v", learnt)
	}
	must(0, os.Remove(c.dir.Prepared(parent.Learnt)))
	if got := must(open(c.dir, today, "blue moon").Learnt(child)).Uncertain; len(got) != 1 || got[0].ID != parent.ID {
		t.Errorf("without its record, the uncertain are %v", got)
	}
}

func TestDependents(t *testing.T) {
	c, today := fresh(t)
	reference, other := sft(c), sft(c, "seed=9")
	tuned := must(c.Create(run.Manifest{Kind: run.DDRO, Parent: reference.ID, Settings: *today}))
	control := must(c.Create(run.Manifest{Kind: run.Control, Parent: reference.ID, Matches: tuned.ID, Settings: *today}))
	taught := must(c.Create(run.Manifest{Kind: run.DDRO, Parent: other.ID, Settings: must(today.With("ddro.teacher=" + tuned.ID))}))
	for r, want := range map[*run.Run][]*run.Run{reference: {tuned, control, taught}, tuned: {control, taught}, control: nil} {
		if got := c.Dependents(r); !slices.EqualFunc(got, want, func(a, b *run.Run) bool { return a.ID == b.ID }) {
			t.Errorf("%s has %d dependents, want %d", r.ID, len(got), len(want))
		}
	}
}

// BenchmarkListing opens a workspace's runs, and gives each its label and its state, and finds it by that
// label. Each has a log of 2,000 steps.
func BenchmarkListing(b *testing.B) {
	log := strings.Repeat(`{"format":1,"kind":"stepped","attempt":1,"step":1,"values":{"loss":0.5}}`+"\n", 2000) +
		`{"format":1,"kind":"finished","attempt":1,"step":2000}` + "\n"
	for _, runs := range []int{100, 1000} {
		b.Run(fmt.Sprint(runs), func(b *testing.B) {
			c, today := fresh(b)
			for seed := range runs {
				must(0, os.WriteFile(filepath.Join(sft(c, fmt.Sprint("seed=", seed)).Dir, "events.jsonl"), []byte(log), 0o600))
			}
			for b.Loop() {
				c := open(c.dir, today)
				for _, r := range must(c.Runs()) {
					if must(c.Run(c.Label(r))) != r || r.State() != run.Done {
						b.Fatal(r.ID)
					}
				}
			}
		})
	}
}
