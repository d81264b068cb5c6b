package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEditChangesOnlyWhatItMust(t *testing.T) {
	for name, c := range map[string]struct{ before, assignments, after string }{
		"a value":         {"# mine\n[ddro]\n  beta   =  0.4  # was 0.4\n", "ddro.beta=1", "# mine\n[ddro]\n  beta   =  1.0  # was 0.4\n"},
		"a shared name":   {"[sft]\nbatch = 1\n[DDRO]\nBatch = 1\n", "ddro.batch=2", "[sft]\nbatch = 1\n[DDRO]\nBatch = 2\n"},
		"a hash in text":  {"[data]\npath = 'a#b' # c\n", `data.path=d"e`, "[data]\npath = \"d\\\"e\" # c\n"},
		"a decoy in text": {"data.path = '''\nseed = 1\n'''\nseed = 1\n", "seed=2", "data.path = '''\nseed = 1\n'''\nseed = 2\n"},
		"a new key":       {"[ddro]\nsteps = 5 # few\n\n# next\n[sft]\n", "ddro.beta=0.2", "[ddro]\nsteps = 5 # few\nbeta = 0.2\n\n# next\n[sft]\n"},
		"a bare section":  {"[ddro] # mine\n[sft]\n", "ddro.beta=0.2", "[ddro] # mine\nbeta = 0.2\n[sft]\n"},
		"a new section":   {"seed = 1\n", "search.beams=exact search.length_penalty=1", "seed = 1\n\n[search]\nbeams = \"exact\"\nlength_penalty = 1.0\n"},
		"a first top key": {"[ddro]\n", "seed=2", "seed = 2\n[ddro]\n"},
		"after format":    {"format = 1\n[ddro]\n", "seed=2", "format = 1\nseed = 2\n[ddro]\n"},
		"no last LF":      {"\nseed = 1", "threads=2", "\nseed = 1\nthreads = 2\n"},
		"dotted keys":     {"ddro.steps = 5\n", "ddro.beta=0.2", "ddro.steps = 5\nddro.beta = 0.2\n"},
		"an inline table": {"ddro = { steps = 5 }\n", "ddro.beta=0.2 ddro.steps=6", "ddro = { steps = 6, beta = 0.2 }\n"},
		"an empty table":  {"ddro = {}\n", "ddro.beta=1", "ddro = {beta = 1.0}\n"},
		"a wrong value":   {"seed = -4\n", "seed=4", "seed = 4\n"},
	} {
		for _, newline := range []string{"\n", "\r\n", "\r"} {
			path := fileWith(t, strings.ReplaceAll(c.before, "\n", newline))
			err := Edit(path, strings.Fields(c.assignments)...)
			if got := string(must(os.ReadFile(path))); err != nil || got != strings.ReplaceAll(c.after, "\n", newline) {
				t.Errorf("%s, %q: got %q, %v", name, newline, got, err)
			}
		}
	}
}

func TestARefusedEditLeavesTheFile(t *testing.T) {
	for _, c := range []struct {
		text, assignment string
		wrongCall        bool
	}{
		{"seed = 1\n", "ddro.beta=-1", true},
		{"seed = 1\n", "model.heads=127", true},
		{"format = 3\n", "seed=1", false},
		{"sede = 1\n", "seed=1", false},
	} {
		path := fileWith(t, c.text)
		err := Edit(path, "threads=3", c.assignment)
		if err == nil || errors.As(err, new(*SettingError)) != c.wrongCall || string(must(os.ReadFile(path))) != c.text {
			t.Errorf("%q in %q gave %v", c.assignment, c.text, err)
		}
	}
}

func TestEditKeepsALinkAndPermissions(t *testing.T) {
	target, link := fileWith(t, ""), filepath.Join(t.TempDir(), "ddro.toml")
	if err := errors.Join(os.Symlink(target, link), Edit(link, "ddro.beta=0.2")); err != nil {
		t.Fatal(err)
	}
	if got, mode := string(must(os.ReadFile(target))), must(os.Stat(target)).Mode(); got != "[ddro]\nbeta = 0.2\n" || mode != 0o600 {
		t.Errorf("the target is %q, with mode %v", got, mode)
	}
}

func TestARemovedKeyStaysAsAComment(t *testing.T) {
	for before, after := range map[string]string{
		"[ddro]\nold = 2.0 # mine\nbeta = 1\n": "[ddro]\n# ddro.old = 2.0: gone # mine\nbeta = 1\n",
		"ddro = {old = '''a\nb''', beta = 1}":  "# ddro.old = \"a\\u000Ab\": gone\nddro = { beta = 1}",
		"ddro = {beta = 1, old = 2}":           "# ddro.old = 2: gone\nddro = {beta = 1, }",
	} {
		d := must(must(ParseDocument("f", before)).Remove("ddro.old", "gone"))
		if d.text != after || must(d.Config()).DDRO.Beta != 1 {
			t.Errorf("%q became %q", before, d.text)
		}
	}
}
