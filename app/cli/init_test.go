package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ddro/engine/config"
)

func TestATieOnDevGoesToTheLaterStep(t *testing.T) {
	dir := t.TempDir()
	succeed(t, "init", dir, "--data", cases+"tied-dev", "--set", "pseudo.per_document=20", "--set", "sft.batch=64")
	type summary struct {
		Steps int
		Best  check
	}
	sft := decode[struct{ Runs []summary }](t, "-C", dir, "train", "--run", "sft").Runs[0]
	if sft.Steps < 5 || sft.Best.Step != sft.Steps || sft.Best.MRR != 1 {
		t.Errorf("of %d steps, it kept %+v", sft.Steps, sft.Best)
	}
}

func TestInitFitsABudgetOfMinutes(t *testing.T) {
	var rows strings.Builder
	for doc := range 3000 {
		fmt.Fprintf(&rows, "d%d\tentry w%[1]d of group g%d\n", doc, doc%50)
	}
	data := write(t, filepath.Join(t.TempDir(), "corpus.tsv"), rows.String())
	// The estimate goes by the machine's speed, and this many epochs are hours on any.
	long := []string{"--data", data, "--set", "device=cpu", "--set", "sft.pseudo_epochs=10000"}
	type report struct {
		Plan struct{ Estimate struct{ Seconds float64 } }
	}
	dir := t.TempDir()
	free := decode[report](t, append([]string{"init", t.TempDir()}, long...)...).Plan.Estimate
	held := decode[report](t, append([]string{"init", dir, "--minutes", "3"}, long...)...).Plan.Estimate
	c, err := config.Load(filepath.Join(dir, "ddro.toml"))
	ok(t, err)
	if free.Seconds <= 180 || held.Seconds > 180 || c.SFT.Steps == 0 || c.SFT.PseudoEpochs != 10000 {
		t.Errorf("it should take %.0f s, and within the budget %.0f s, with %+v", free.Seconds, held.Seconds, c.SFT)
	}

	absent := filepath.Join(t.TempDir(), "w")
	fail(t, 1, "--minutes 0.001 is too few", "init", absent, "--data", data, "--minutes", "0.001")
	fail(t, 2, "--minutes must be above 0", "init", absent, "--data", data, "--minutes", "-1")
	fail(t, 1, "set sft.steps and ddro.steps", "init", absent, "--data", data, "--minutes", "3", "--set", "model.base=lab/t5")
	if _, err := os.Stat(absent); err == nil {
		t.Error("a refusal left a workspace")
	}
}
