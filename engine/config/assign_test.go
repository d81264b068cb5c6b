package config

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"pgregory.net/rapid"
)

func TestEverySettingIsDescribedByItsTags(t *testing.T) {
	types := []reflect.Type{reflect.TypeFor[bool](), reflect.TypeFor[int](), reflect.TypeFor[float64](), reflect.TypeFor[string](), beamsType}
	for i, s := range schema {
		if !slices.Contains(types, s.typ) || s.name == "" || s.key != strings.ToLower(s.key) || s.tag.Get("help") == "" {
			t.Errorf("%s needs a type among %v, a lower-case toml tag and a help tag", s.key, types)
		}
		if s.section == "" && i > 0 && schema[i-1].section != "" {
			t.Errorf("%s must come before the sections", s.key)
		}
		for _, tag := range []string{"min", "above", "max"} {
			if bound, given := s.tag.Lookup(tag); given {
				if _, err := strconv.ParseFloat(bound, 64); err != nil {
					t.Errorf("%s: %s: %v", s.key, tag, err)
				}
			}
		}
	}
}

func TestWith(t *testing.T) {
	tiny := must(Preset("tiny"))
	want := tiny
	want.Seed, want.Docid.Kind, want.Docid.Unique, want.DDRO.Beta, want.DDRO.Steps = 10, "pq", false, 0.25, 2000
	want.Data.Path, want.Data.Qrels, want.Model.Base, want.Pseudo.Prompt = `C:\a=b #1`, "2024", "t5 small", "query: "
	want.Search.Beams, want.Model.Heads, want.Model.Width = Exact, 7, 70
	got, err := tiny.With("seed=010", "docid.kind=PQ", "docid.unique=False", "ddro.beta=9", "DDRO.beta = .25", "ddro.steps=2_000",
		`data.path=C:\a=b #1`, "data.qrels=2024", `model.base="t5 small"`, "pseudo.prompt=query: ", "search.beams=exact",
		"model.heads=7", "model.width=70")
	if err != nil || got != want {
		t.Errorf("error %v, differences %v", err, Diff(got, want))
	}
	for _, wrong := range []string{"", "seed", "sed=1", "seed=", "seed=-1", "seed=1e30", "ddro.beta=0,4", "ddro.beta=NaN", "docid.unique=1",
		"search.beams=0", "model.heads=127", "preset=huge", `data.path="a"b"`, "data.path=\xff", "data.path=" + strings.Repeat("a", 5000)} {
		if got, err := tiny.With(wrong); !errors.As(err, new(*SettingError)) || got != tiny {
			t.Errorf("%.40q gave %v", wrong, err)
		}
	}
}

func TestANewPresetGoesBeneathTheUsersOwnSettings(t *testing.T) {
	for _, name := range builtInPresets() {
		want := must(Preset(name))
		want.Seed, want.Data.Path = 41, "mine"
		got := must(must(must(Preset("tiny")).With("data.path=mine")).With("seed=41", "preset="+name))
		fromNothing := must(Config{Seed: 41}.With("data.path=mine", "preset="+name))
		if got != want || fromNothing != want {
			t.Errorf("%s differs in %v and %v", name, Diff(got, want), Diff(fromNothing, want))
		}
	}
}

// Runs store a hash of these strings as their key, so a change here needs a migration.
func TestAssignmentsKeepTheirSpelling(t *testing.T) {
	c := Config{
		Seed: 3, Device: "cpu", Data: Data{Path: "my \"docs\"\n"}, Docid: Docid{Kind: "tu", Unique: true},
		DDRO: DDRO{Beta: 0.4, LearningRate: 0.00005, PairFilter: 2}, Search: Search{Beams: Exact, LengthPenalty: 1},
	}
	want := []string{`data.path="my \"docs\"\u000A"`, "ddro.beta=0.4", "ddro.learning_rate=5e-5", "ddro.pair_filter=2",
		"docid.kind=tu", "docid.unique=true", "search.beams=exact", "seed=3"}
	if got := c.Assignments("seed", "search.beams", "docid", "ddro", "data", "ddro.beta", "dev"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if got, _ := c.Get("ddro.learning_rate"); got != "5e-5" {
		t.Errorf("Get gave %q", got)
	}
	if _, known := c.Get("ddro"); known {
		t.Error("a section passes for a setting")
	}
	if got := Diff(c, must(c.With("ddro.beta=0.1", "seed=3", "device=cuda"))); !slices.Equal(got, []string{"device", "ddro.beta"}) {
		t.Errorf("Diff gave %v", got)
	}
}

func anyConfig(t *rapid.T) Config {
	c := must(Preset("tiny"))
	c.Seed = rapid.IntMin(0).Draw(t, "seed")
	c.Data.Path = rapid.StringN(0, 100, -1).Draw(t, "path")
	c.Pseudo.Prompt = rapid.StringMatching(`["'\\ #=\n\r\t\[\]a]{0,8}`).Draw(t, "prompt")
	c.SFT.Clip = rapid.Float64Min(0).Draw(t, "clip")
	c.Search.Beams = rapid.SampledFrom([]Beams{Exact, 1, 1000}).Draw(t, "beams")
	return c
}

func TestSettingsSurviveEveryRoundTrip(t *testing.T) {
	path := fileWith(t, "")
	rapid.Check(t, func(t *rapid.T) {
		c := anyConfig(t)
		if err := Write(path, c); err != nil {
			t.Fatal(err)
		}
		var byLibrary Config
		must(toml.DecodeFile(path, &byLibrary))
		assigned := must(Config{Preset: c.Preset}.With(c.Assignments()...))
		for how, got := range map[string]Config{"Load": must(Load(path)), "the TOML library": byLibrary, "With": assigned} {
			if got != c {
				t.Fatalf("%s changed %v", how, Diff(got, c))
			}
		}
	})
	if err := Write(path, Config{}); err == nil {
		t.Error("wrote settings that Load would refuse")
	}
}
