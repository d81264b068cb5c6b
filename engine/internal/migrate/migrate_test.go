package migrate

import (
	"os"
	"slices"
	"strings"
	"testing"

	"ddro/engine/config"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// workspace has a ddro.toml, and a run of each of some formats.
func workspace(t *testing.T, settings string, runFormats ...string) workdir.Dir {
	dir := workdir.Dir(t.TempDir())
	must(0, os.WriteFile(dir.Settings(), []byte(settings), 0o600))
	for _, format := range runFormats {
		folder := dir.Path("runs", "sft-"+format)
		must(0, os.MkdirAll(folder, 0o700))
		must(0, os.WriteFile(run.ManifestPath(folder), []byte("format = "+format+"\nname = 'sft'\nkind = 'sft'\n"), 0o600))
	}
	return dir
}

func TestEverySettingHasItsValueUnderFormat1(t *testing.T) {
	had, added := must(layers("tiny")), must(layers("added"))
	for _, key := range config.Keys() {
		if key != "preset" && (had[key] == nil) == (added[key] == nil) {
			t.Errorf("%s must stand in format1/added.toml if, and only if, format 1 lacked it", key)
		}
	}
	if _, err := (config.Config{}).WithValues(added); err != nil {
		t.Errorf("format1/added.toml: %v", err)
	}
	for _, name := range []string{"tiny", "small", "paper", "demo"} {
		if _, err := Preset(name); err != nil {
			t.Errorf("format 1's %s: %v", name, err)
		}
	}
}

func TestOnlyAFileOfFormat1KeepsItsDefaults(t *testing.T) {
	for _, c := range []struct {
		settings   string
		runFormats []string
		old        bool
	}{
		{"preset = 'Small'", nil, false},
		{"preset = 'Small'", []string{"2"}, false},
		{"preset = 'Small'", []string{"1", "2"}, false},
		{"preset = 'Small'", []string{"1"}, true},
		{"format = 1\r\npreset = 'Small'\r\nddro = {}", []string{"1"}, true},
		{"format = 2\npreset = 'Small'", []string{"1"}, false},
	} {
		dir, want := workspace(t, c.settings, c.runFormats...), must(config.Preset("small"))
		if c.old {
			want = must(Preset("small"))
		}
		for _, when := range []string{"in memory", "once saved"} {
			s := must(ReadSettings(dir))
			if got := must(s.With()); got != want || s.Outdated != c.old {
				t.Errorf("%+v %s: outdated %v, differences %v", c, when, s.Outdated, config.Diff(got, want))
			}
			must(0, s.Save())
		}
		kept := dir.Settings()
		if c.old {
			kept = dir.Path(originalFile)
		}
		if string(must(os.ReadFile(kept))) != c.settings || must(os.Stat(kept)).Mode() != 0o600 {
			t.Errorf("%+v: %s is not the original", c, kept)
		}
	}
}

func TestAnotherPresetIsOfFormat1Too(t *testing.T) {
	s := must(ReadSettings(workspace(t, "seed = 4", "1")))
	want := must(must(Preset("small")).With("seed=4"))
	if got := must(s.With("preset=small")); got != want || got.SFT.EmbeddingLearningRate != 0.5 {
		t.Errorf("differences %v", config.Diff(got, want))
	}
}

func TestAFaultyFileIsNamedAndLeft(t *testing.T) {
	for settings, want := range map[string]string{"format = 1\n[ddro]\nbeta = -1": ":3: ddro.beta", "format = 1\npreset = 'huge'": ":2: preset"} {
		if _, err := ReadSettings(workspace(t, settings)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", settings, err)
		}
	}
}

func TestUpgradeMovesOnlyOldDefaults(t *testing.T) {
	defaults := must(must(config.Preset("tiny")).With("ddro.beta=3", "sft.batch=7", "ddro.batch=7"))
	got, _, err := must(ReadSettings(workspace(t, "sft.batch = 9", "1"))).Upgrade(defaults, "ddro.batch=5")
	if want := must(defaults.With("sft.batch=9", "ddro.batch=5")); err != nil || got != want {
		t.Errorf("error %v, differences %v", err, config.Diff(got, want))
	}
}

func TestARetiredSettingStillSetsARunApart(t *testing.T) {
	own := values{"ddro.old": int64(2), "ddro.older": "Beam", "tui.old": true, "ddro.beta": 0.4}
	trial := values{"ddro.old": 5.0, "ddro.older": "beam", "tui.old": false, "ddro.beta": 0.1}
	if got := retiredDifferences(run.DDRO, trial, own); !slices.Equal(got, []string{"ddro.old=5"}) {
		t.Errorf("got %v", got)
	}
	if got := retiredDifferences(run.SFT, trial, own); got != nil {
		t.Errorf("got %v", got)
	}
}
