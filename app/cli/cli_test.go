package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ddro/engine/corpus"
)

func TestWrongCallsExitWith2(t *testing.T) {
	dir := workspace(t, kitchen)
	for call, words := range map[string]string{
		"trian":                                  "Did you mean",
		"--json":                                 "needs a command",
		"train --fast":                           "unknown flag",
		"train now":                              "unknown command",
		"train --queue --run sft":                "none of the others",
		"train --set ddro.bta=1":                 "ddro.beta",
		"train --set ddro.beta=-1":               "ddro.beta",
		"train --set beta":                       "key=value",
		"init a b":                               "at most 1",
		"init new --preset huge":                 "tiny, small, paper",
		"init new --set sede=1":                  "seed",
		"search":                                 "needs a query",
		"search pasta -k 0":                      "from 1 to 1000",
		"search pasta --beams 1001":              `"exact"`,
		"explain pasta":                          `"doc" not set`,
		"eval --split validation":                "dev, test, train",
		"eval --format html":                     "markdown",
		"eval --metric F1":                       "nDCG@k",
		"score qrels":                            "one or more run files",
		"score a b --level 0":                    "1 or more",
		"score a b --metrics R":                  "cut-off",
		"score a b c --baseline d":               "one of b, c",
		"tune":                                   "needs values",
		"tune --beta 0.1,high":                   "ddro.beta",
		"tune --grid ddro.negatives":             "key=a,b",
		"tune --grid search.beams=1,100":         "same run",
		"tune --beta 1 --grid ddro.beta=2":       "twice",
		"tune --beta 1 --grid control.rate=1e-4": "not a setting",
		"docids --collisions --format official":  "whole table",
		"doctor --set device=tpu":                "cuda",
	} {
		fail(t, 2, words, append([]string{"-C", dir}, strings.Fields(call)...)...)
	}
	if _, err := os.Stat(filepath.Join(dir, "runs")); err == nil {
		t.Error("a wrong call made a run")
	}
}

func TestOtherFailuresExitWith1(t *testing.T) {
	dir := workspace(t, kitchen)
	fail(t, 1, "ddro init", "-C", t.TempDir(), "train")
	fail(t, 1, "exists already", "init", dir)
	fail(t, 1, "absent", "init", t.TempDir(), "--data", "absent")
	fail(t, 1, `run "ddro train"`, "-C", dir, "search", "pasta")
	fail(t, 1, `no run is called "stf"`, "-C", dir, "eval", "--run", "stf")
	fail(t, 1, `ids look like "whisk"`, "-C", dir, "explain", "pasta", "--doc", "Whisk")
	fail(t, 1, `\x1b[2J`, "score", "\x1b[2J", "run")

	file := filepath.Join(dir, "ddro.toml")
	write(t, file, "seed = 1\n[ddro]\nbta = 0.2\n")
	fail(t, 1, "ddro.toml:3", "-C", dir, "train")
}

func TestInit(t *testing.T) {
	parent := t.TempDir()
	r := succeed(t, "-C", parent, "init", "my work", "--data", kitchen, "--set", "ddro.beta=0.2")
	contains(t, r.stdout, "Documents: 12", "Queries in dev: 24")
	contains(t, r.stderr, "ddro -C '"+filepath.Join(parent, "my work")+"' train")
	contains(t, read(t, parent, "my work", "ddro.toml"), "\nbeta = 0.2\n", "# How strongly")

	if report := decode[corpus.Report](t, "init", t.TempDir()); report.Documents < 200 || report.Pseudo {
		t.Errorf("the demo's report is %+v", report)
	}
}

func TestMalformedDataIsRefusedBeforeAnythingIsMade(t *testing.T) {
	data := copyOf(t, kitchen)
	file := filepath.Join(data, "corpus.jsonl")
	write(t, file, read(t, file)+`{"_id": "ladle", `+"\n")
	dir := filepath.Join(t.TempDir(), "w")
	fail(t, 1, "corpus.jsonl:13:", "init", dir, "--data", data)
	if _, err := os.Stat(dir); err == nil {
		t.Error("the workspace was made")
	}
}

func TestDoctorNeedsNoWorkspace(t *testing.T) {
	d := decode[map[string]any](t, "-C", t.TempDir(), "doctor", "--set", "device=cpu", "--set", "threads=1")
	if d["device"] != "cpu" || d["threads"] != 1.0 || d["workspace"] != nil || !strings.HasPrefix(d["libtorch"].(string), "2.") {
		t.Error(d)
	}
	dir := workspace(t, kitchen)
	contains(t, succeed(t, "-C", dir, "doctor").stdout, "precision    fp32", "collectives  Gloo", dir)
}

func TestVersionAndCompletion(t *testing.T) {
	version = "1.2.3"
	defer func() { version = "" }()
	contains(t, succeed(t, "--version").stdout, "ddro 1.2.3\n")
	contains(t, succeed(t, "completion", "zsh").stdout, "#compdef ddro")
	dir := trainedWorkspace(t)
	contains(t, succeed(t, "__complete", "-C", dir, "eval", "--run", "").stdout, "bm25\n", "\ncontrol\ncontrol-", "\nsft\nsft-", "\nterms\n")
	contains(t, succeed(t, "__complete", "train", "--set", "").stdout, "\nddro.beta=\n")
	contains(t, succeed(t, "__complete", "eval", "--split", "").stdout, "dev\ntest\n")
}

func TestEveryCommandIsInTheManual(t *testing.T) {
	manual := read(t, "../../docs/commands.md")
	for _, command := range commands {
		cmd := command(&call{})
		if !cmd.Hidden && !strings.Contains(manual, "`ddro "+cmd.Name()) {
			t.Errorf("docs/commands.md lacks %s", cmd.Name())
		}
	}
}
