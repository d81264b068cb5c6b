package config

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"ddro/assets"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fileWith(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ddro.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func builtInPresets() []string {
	s, _ := find(presetKey)
	return slices.DeleteFunc(s.words(), func(name string) bool {
		_, err := assets.Presets.ReadFile("presets/" + name + ".toml")
		return err != nil
	})
}

func TestPresetsAreValidAndComplete(t *testing.T) {
	for _, file := range must(assets.Presets.ReadDir("presets")) {
		name := strings.TrimSuffix(file.Name(), ".toml")
		want := Config{Preset: name}
		given := must(toml.DecodeFS(assets.Presets, "presets/"+file.Name(), &want))
		for _, key := range Keys() {
			if key != presetKey && !given.IsDefined(strings.Split(key, ".")...) {
				t.Errorf("assets/presets/%s lacks %s", file.Name(), key)
			}
		}
		got := must(Preset(strings.ToUpper(name)))
		if err := got.check(); err != nil || got != want {
			t.Errorf("%s: error %v, differences %v", name, err, Diff(got, want))
		}
	}
	if _, err := Preset("../huge"); !errors.As(err, new(*SettingError)) {
		t.Errorf("an unknown preset gave %v", err)
	}
}

func TestLoadReadsAFileHoweverItIsSaved(t *testing.T) {
	const clean = "seed = 7\n[docid]\nkind = \"pq\"\n[ddro]\nbeta = 2.0\n[search]\nbeams = \"exact\"\n"
	want := must(Preset("tiny"))
	want.Seed, want.Docid.Kind, want.DDRO.Beta, want.Search.Beams = 7, "pq", 2, Exact
	for name, text := range map[string]string{
		"clean":         clean,
		"versioned":     "format = 2\npreset = 'Tiny'\n" + clean,
		"BOM":           "\ufeff" + clean,
		"CRLF":          strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":            strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":        "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"upper case":    strings.ToUpper(clean),
		"no last LF":    strings.TrimSpace(clean),
		"dotted":        "seed=7.0\ndocid.kind='pq'\n\"ddro\" . 'beta'=2\nsearch.beams='''exact'''",
		"inline tables": "seed = 7 # [x] = {\ndocid = {kind = 'pq'}\nddro = { beta = 2e0, }\nsearch = {\n beams = 'exact' # }\n}",
	} {
		if got, err := Load(fileWith(t, text)); err != nil || got != want {
			t.Errorf("%s: error %v, differences %v", name, err, Diff(got, want))
		}
	}
}

func TestLoadNamesTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"[ddro]\n\nbetta = 1":                   `:3: "ddro.betta" is not a setting; did you mean ddro.beta?`,
		"beta = 1":                              `:1: "beta" is not a setting; did you mean ddro.beta?`,
		"[search]\nbeams = 3\nseed = 1":         `:3: "search.seed" is not a setting; did you mean seed?`,
		"[serach]\nbeams = 3":                   `:2: "serach.beams" is not a setting; did you mean search.beams?`,
		"[sft]\nlearning-rate = 0.1":            `did you mean sft.learning_rate?`,
		"\n[serach]":                            `:2: "serach" is not a section; did you mean [search]?`,
		"ddro = 3":                              `:1: "ddro" is not a setting; it is a section`,
		"[ddro]\r\nbeta = \"high\"":             `:2: ddro.beta must be a number above 0 and up to 100, not "high"`,
		"[ddro]\nbeta = 0":                      `:2: ddro.beta must be a number above 0`,
		"[ddro]\nbeta = nan":                    `not NaN`,
		"[sft]\nclip = inf":                     `not +Inf`,
		"[ddro]\nbeta = [\n0.1, # ]\n0.4]":      `:2: ddro.beta must be a number above 0 and up to 100, not a list`,
		"seed = '7'":                            `not "7"; leave out the quotes`,
		"seed = 1.5":                            `:1: seed must be a whole number from 0 up, not 1.5`,
		"[docid]\nkind = 'url'":                 `:2: docid.kind must be tu, branch, cluster, atomic, pq or rq, not "url"`,
		"[docid]\nkind = pq":                    `:2: expected value`,
		"[ddro]\nbeta = 0,4":                    `:2: `,
		"[search]\nbeams = 1001":                `:2: search.beams must be a whole number from 1 to 1000 or "exact", not 1001`,
		"[search]\nbeams = -1":                  `:2: search.beams must be`,
		"\n[model]\nwidth = 127\nlayers = 2":    `:3: model.heads must divide model.width`,
		"seed = 1\nSeed = 2":                    `:2: "seed" is set again; remove it here or on line 1`,
		"novelty = [1]\nformat = 3":             `:2: the file has format 3, and this ddro reads up to format 2`,
		"format = 'one'":                        `:1: format must be from 1 to 2`,
		"device = \"\\u001b[2J\"":               `not "\x1b[2J"`,
		"[data]\npath = '''\na = 1\n'''\nx = 1": `:5: "data.x"`,
		strings.Repeat("# padding\n", 7000):     `too large`,
		strings.Repeat("a.", 3000) + "a = 1":    `:1: the line is over the limit`,
	} {
		path := fileWith(t, text)
		_, err := Load(path)
		if err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %s", text, err, want)
		}
		if errors.As(err, new(*SettingError)) {
			t.Errorf("%.40q: a fault in the file passes for a wrong call", text)
		}
	}
	if _, err := Load(filepath.Join(t.TempDir(), "absent.toml")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("an absent file gave %v", err)
	}
}

func TestBeamsInJSON(t *testing.T) {
	beams, text := []Beams{Exact, 15}, `["exact",15]`
	var read []Beams
	if err := json.Unmarshal([]byte(text), &read); err != nil || !slices.Equal(read, beams) {
		t.Errorf("read %v, %v", read, err)
	}
	if got := string(must(json.Marshal(beams))); got != text {
		t.Errorf("wrote %s", got)
	}
	for _, wrong := range []string{`[1001]`, `[-1]`, `[2.5]`, `["wide"]`} {
		if json.Unmarshal([]byte(wrong), &read) == nil {
			t.Errorf("%s was accepted", wrong)
		}
	}
}

// FuzzDocument holds the entries to the decoder's own reading of the file.
func FuzzDocument(f *testing.F) {
	f.Add("seed = 1 # a\n[ddro]\nbeta = 0.5\n[data]\npath = \"\"\"a\\\"\n#\"\"\"\"\n")
	f.Add("ddro = {beta = 1, steps = 3}\r\n'data'.qrels = '''x''''\r\n")
	f.Add("[[sft]]\nbatch = [1, {a = 2}]\nb = 1979-05-27 07:32:00")
	tiny := must(Preset("tiny"))
	f.Fuzz(func(t *testing.T, text string) {
		d, err := ParseDocument("f", text)
		if err != nil {
			return
		}
		given, err := d.values(nil)
		if err != nil {
			return
		}
		want := tiny
		if _, err := toml.Decode(text, &want); err != nil {
			return // Load is the more lenient, as with 7.0 for a whole number
		}
		for _, s := range schema {
			if value, _ := s.accept(s.of(want)); value != s.of(given.over(tiny)) {
				t.Fatalf("%s is %v, want %v", s.key, s.of(given.over(tiny)), value)
			}
		}
	})
}
