package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ddro/eval"
)

func runsOf(t *testing.T, dir string) (names []string) {
	t.Helper()
	for _, r := range decode[struct{ Runs []struct{ Name string } }](t, "-C", dir, "runs").Runs {
		names = append(names, r.Name)
	}
	return names
}

// answering has the commands read some text as the user's answer.
func answering(t *testing.T, text string) {
	t.Helper()
	file, err := os.Open(write(t, filepath.Join(t.TempDir(), "answer"), text))
	ok(t, err)
	stdin := os.Stdin
	os.Stdin = file
	t.Cleanup(func() { os.Stdin = stdin; _ = file.Close() })
}

func TestRemovingRunsAsksAndNamesWhatDependsOnThem(t *testing.T) {
	dir := trainedWorkspace(t)
	for _, answer := range []string{"", "\n", "no\n"} {
		answering(t, answer)
		fail(t, 1, "nothing was deleted", "-C", dir, "runs", "rm", "sft")
	}
	fail(t, 1, "no run is called", "-C", dir, "runs", "rm", "--yes", "control", "../data")
	fail(t, 1, "bm25 is built in", "-C", dir, "runs", "rm", "--yes", "bm25")
	fail(t, 1, "only a whole run", "-C", dir, "runs", "rm", "--yes", "ddro@last")
	attempt, err := runNamed(dir, "sft").Begin()
	ok(t, err)
	fail(t, 1, "already being trained", "-C", dir, "runs", "rm", "--yes", "sft")
	ok(t, attempt.Close())
	if got := runsOf(t, dir); !slices.Equal(got, stages) {
		t.Fatalf("after refusals the runs are %v", got)
	}

	answering(t, "Y\n")
	contains(t, succeed(t, "-C", dir, "runs", "rm", "ddro").stderr, "control (control-", "depends on")
	if got := runsOf(t, dir); !slices.Equal(got, []string{"sft"}) {
		t.Errorf("the runs are %v", got)
	}
	contains(t, succeed(t, "-C", dir, "train").stderr, "ddro: done")
}

func TestDeletingRunsDuringTrainingBreaksNothing(t *testing.T) {
	dir := workspace(t, kitchen, "sft.pseudo_epochs=10000")
	p := start(t, binary(t), "-C", dir, "train")
	if !p.until(reached(dir, "sft", 2)) {
		t.Fatal(p.end(nil))
	}
	for os.RemoveAll(filepath.Join(dir, "runs")) != nil { // the trainer may be writing there
	}
	contains(t, p.end(nil).stderr, "deleted while it trained")
	succeed(t, "-C", dir, "eval")
	contains(t, succeed(t, "-C", dir, "train", "--set", "sft.pseudo_epochs=1").stderr, "control: done")
}

func TestTheLastCheckpointHasAName(t *testing.T) {
	dir := workspace(t, kitchen, "ddro.learning_rate=0.5", "ddro.clip=0", "ddro.anchor=0")
	succeed(t, "-C", dir, "train", "--run", "ddro")
	r := runNamed(dir, "ddro")
	best, _ := r.Best()
	last, _ := r.Latest()
	if best.Step == last.Step {
		t.Fatal("a ruinous rate left the last step the best")
	}
	for _, flags := range [][]string{nil, {"--over-seeds"}} {
		systems := decode[eval.Report](t, append([]string{"-C", dir, "eval", "--run", "ddro", "--run", "ddro@last"}, flags...)...).Systems
		if len(systems) != 2 || systems[1].Name != "ddro@last" || systems[1].Metrics["MRR@10"] >= systems[0].Metrics["MRR@10"] {
			t.Errorf("%v: got %+v", flags, systems)
		}
	}
	score := func(dir, name string) float64 {
		return decode[ranking](t, "-C", dir, "search", "drain pasta", "--run", name).Results[0].Score
	}
	if score(dir, r.ID+"@last") == score(dir, "ddro") {
		t.Error("the last checkpoint searches as the best")
	}
	succeed(t, "-C", dir, "explain", "drain pasta", "--doc", "colander", "--run", "ddro@last")
	if got := decode[struct{ Step int }](t, "-C", dir, "export", filepath.Join(t.TempDir(), "out"), "--run", "ddro@last").Step; got != last.Step {
		t.Errorf("step %d was exported, want %d", got, last.Step)
	}
}

func TestANewTrainingQueryMakesANewRun(t *testing.T) {
	data := copyOf(t, kitchen)
	dir := workspace(t, data)
	succeed(t, "-C", dir, "train", "--run", "sft")
	write(t, filepath.Join(data, "queries.tsv"), read(t, data, "queries.tsv")+"extra\tsomething for eggs\n")
	write(t, filepath.Join(data, "qrels/train.tsv"), read(t, data, "qrels/train.tsv")+"extra\twhisk\t1\n")
	contains(t, succeed(t, "-C", dir, "train", "--run", "sft").stderr, "train queries have changed", "sft: done")
}

func TestATableLeavesOutWhatAnyOfItsRunsLearnt(t *testing.T) {
	data := copyOf(t, kitchen)
	dir := workspace(t, data)
	succeed(t, "-C", dir, "train", "--run", "ddro")
	train := strings.SplitAfter(read(t, data, "qrels/train.tsv"), "\n")
	write(t, filepath.Join(data, "qrels/train.tsv"), train[0]+strings.Join(train[3:], ""))
	write(t, filepath.Join(data, "qrels/test.tsv"), read(t, data, "qrels/test.tsv")+train[1]+train[2])

	report := decode[eval.Report](t, "-C", dir, "eval", "--split", "test")
	for _, system := range report.Systems {
		if len(report.Systems) != 3 || report.LeftOut != 2 || system.Queries != 12 {
			t.Errorf("%s has %d queries, with %d left out", system.Name, system.Queries, report.LeftOut)
		}
	}
	contains(t, succeed(t, "-C", dir, "eval", "--split", "test", "--over-seeds").stdout, "2 of the 14 queries")
	if alone := decode[eval.Report](t, "-C", dir, "eval", "--split", "test", "--run", "bm25"); alone.Systems[0].Queries != 14 {
		t.Errorf("alone, got %+v", alone)
	}
	write(t, filepath.Join(data, "qrels/test.tsv"), strings.Join(train[:3], ""))
	fail(t, 1, "every test query was learnt", "-C", dir, "eval", "--split", "test")
}

func TestLoneTestQrelsAreAllTested(t *testing.T) {
	data := copyOf(t, kitchen)
	ok(t, os.Remove(filepath.Join(data, "qrels/train.tsv")))
	ok(t, os.Remove(filepath.Join(data, "qrels/dev.tsv")))
	dir := workspace(t, data)
	succeed(t, "-C", dir, "train")
	test, dev := decode[eval.Report](t, "-C", dir, "eval", "--split", "test"), decode[eval.Report](t, "-C", dir, "eval")
	if test.Systems[0].Queries != 12 || test.Pseudo || !dev.Pseudo {
		t.Errorf("test is %+v, and dev %+v", test, dev)
	}
}

func TestAnEmptySettingsFileSaysThatItIsTheDemo(t *testing.T) {
	dir := filepath.Dir(write(t, filepath.Join(t.TempDir(), "ddro.toml"), ""))
	contains(t, succeed(t, "-C", dir, "eval").stderr, "built-in demo corpus")
	if read(t, dir, "ddro.toml") != "" || read(t, dir, "prepared/demo/corpus.jsonl") == "" {
		t.Error("the file was changed, or the workspace has no copy of the corpus")
	}
}

func TestAFilesPseudoQueryThatTestHasIsNotTrainedOn(t *testing.T) {
	_, rest, _ := strings.Cut(read(t, kitchen, "queries.tsv"), "whisk-6\t")
	tested, _, _ := strings.Cut(rest, "\n")
	file := write(t, filepath.Join(t.TempDir(), "pseudo.jsonl"), `{"id":"whisk","queries":["one","two","`+strings.ToUpper(tested)+`?"]}`)
	dir := workspace(t, kitchen, "pseudo.file="+file, "sft.batch=1", "sft.indexing_epochs=0", "sft.query_epochs=0")
	if got := decode[struct{ Runs []struct{ Steps int } }](t, "-C", dir, "train", "--run", "sft").Runs[0].Steps; got != 2 {
		t.Errorf("it took %d steps of one example", got)
	}
}
