package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ddro/docid"
	"ddro/engine/corpus"
	"ddro/engine/run"
	"ddro/eval"
)

func TestTrecReplacesOnlyWhatItWrote(t *testing.T) {
	dir, out := trainedWorkspace(t), t.TempDir()
	args := []string{"-C", dir, "eval", "--run", "sft,bm25", "--trec", out}
	write(t, out+"/bm25.run", "mine")
	fail(t, 1, "--force", args...)
	if entries, _ := os.ReadDir(out); len(entries) != 1 || read(t, out, "bm25.run") != "mine" {
		t.Errorf("the folder holds %v", entries)
	}
	succeed(t, append(args, "--force")...)
	onDev := read(t, out, "bm25.run")
	succeed(t, append(args, "--split", "test")...)
	if read(t, out, "bm25.run") == onDev {
		t.Error("its own file was not replaced")
	}
	write(t, out+"/bm25.run", read(t, out, "bm25.run")+"# my note\n")
	fail(t, 1, "bm25.run exists", args...)
}

func TestWhatIsExportedAmongNotesIsNoDocument(t *testing.T) {
	notes := t.TempDir()
	for name, text := range map[string]string{"tea": "steep green leaves briefly", "rice": "rinse the grains twice", "soup": "simmer bones all night"} {
		write(t, filepath.Join(notes, name+".md"), "# "+name+"\n\n"+text+" and serve it warm")
	}
	dir := filepath.Join(notes, "workspace")
	succeed(t, initArgs(dir, notes)...)
	succeed(t, "-C", dir, "train", "--run", "sft")
	succeed(t, "-C", dir, "export", filepath.Join(notes, "model"))
	succeed(t, "-C", dir, "eval", "--trec", notes)
	write(t, filepath.Join(notes, corpus.ExportsFolder, "systems-dev.md"), "| a table |")
	if got := decode[ranking](t, "-C", dir, "search", "tea", "--run", "sft").docs(); len(got) != 3 {
		t.Errorf("got %v", got)
	}
}

// The real program is run, since a private collection changes the umask of the whole process.
func TestWhatIsMadeFromPrivateDataIsPrivate(t *testing.T) {
	data, out := copyOf(t, kitchen), t.TempDir()
	dir := workspace(t, data)
	succeed(t, "-C", dir, "train", "--run", "sft") // while the data is still open
	succeed(t, "-C", dir, "eval", "--trec", out+"/trec", "--split", "test")
	ok(t, os.Chmod(out+"/trec", 0o700)) // The folder is the user's to close.
	ok(t, os.Chmod(filepath.Join(data, "corpus.jsonl"), 0o600))
	for _, args := range [][]string{{"train"}, {"eval", "--trec", out + "/trec"}, {"export", out + "/model"}} {
		if printed, err := exec.Command(binary(t), append([]string{"-C", dir}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, printed)
		}
	}
	for _, folder := range []string{dir + "/cache", dir + "/prepared", dir + "/runs", out + "/trec", out + "/model"} {
		ok(t, filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode()&0o077 != 0 {
				t.Errorf("%s has the mode %v", path, info.Mode())
			}
			return err
		}))
	}
}

func TestAReadOnlyWorkspaceAnswers(t *testing.T) {
	program := []string{binary(t)}
	if os.Getuid() == 0 { // whom no mode stops, until that power is given up
		program = []string{"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", binary(t)}
		if exec.Command(program[0], append(program[1:], "--version")...).Run() != nil {
			t.Skip("root needs a working setpriv to be refused a write")
		}
	}
	dir := t.TempDir()
	chmodAll := func(folders, files fs.FileMode) {
		ok(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.IsDir() {
				return os.Chmod(path, folders)
			}
			return cmp.Or(err, os.Chmod(path, files))
		}))
	}
	defer chmodAll(0o755, 0o644)
	succeed(t, initArgs(dir, kitchen)...)
	succeed(t, "-C", dir, "train", "--run", "sft")
	want := decode[eval.Report](t, "-C", copyOf(t, dir), "eval", "--metrics", "MRR@10,R@12")

	for _, state := range []string{"with its cache", "without"} {
		chmodAll(0o555, 0o444)
		ask := func(answer any, args ...string) {
			command := exec.Command(program[0], slices.Concat(program[1:], []string{"-C", dir, "--json"}, args)...)
			var complaints strings.Builder
			command.Stderr = &complaints
			printed, err := command.Output()
			if err != nil {
				t.Fatalf("%s, %v: %v: %s", state, args, err, &complaints)
			}
			ok(t, json.Unmarshal(printed, answer))
		}
		var found ranking
		var report eval.Report
		ask(&found, "search", "whisk for eggs")
		ask(&report, "eval", "--metrics", "MRR@10,R@12")
		if len(found.Results) != 10 || !reflect.DeepEqual(report, want) {
			t.Errorf("%s: %+v, and %+v", state, found, report)
		}
		if _, err := os.Stat(filepath.Join(dir, "cache")); state == "without" && err == nil {
			t.Error("the workspace could be written to")
		}
		chmodAll(0o755, 0o644)
		ok(t, os.RemoveAll(filepath.Join(dir, "cache")))
	}
}

func TestDamagedWeightsAreNamed(t *testing.T) {
	flip := func(weights string) string {
		return weights[:len(weights)-1] + string([]byte{^weights[len(weights)-1]})
	}
	cut := func(weights string) string { return weights[:len(weights)/2] }
	for _, c := range []struct {
		want      string
		damage    func(string) string
		checksums bool
	}{
		{"does not have the checksum", flip, true},
		{"were saved", cut, true},
		{"cut short", cut, false},
	} {
		dir := trainedWorkspace(t)
		succeed(t, "-C", dir, "eval", "--run", "sft") // whose figures are then cached
		folders, _ := filepath.Glob(dir + "/runs/sft-*")
		sft, err := run.Open(folders[0])
		ok(t, err)
		best, _ := sft.Best()
		turn, err := sft.Begin()
		ok(t, err)
		ok(t, turn.Save(999, false, func(dir string) error { return os.CopyFS(dir, os.DirFS(best.Dir)) }))
		ok(t, turn.Close())
		write(t, best.Dir+"/model.safetensors", c.damage(read(t, best.Dir, "model.safetensors")))
		if !c.checksums {
			ok(t, os.Remove(best.Dir+"/checksums.json"))
		}
		for _, args := range [][]string{{"train"}, {"eval", "--run", "sft"}, {"search", "pasta", "--run", "sft"}, {"export", t.TempDir(), "--run", "sft"}} {
			r := ddro(append([]string{"-C", dir}, args...)...)
			if r.status != 1 || r.stdout != "" {
				t.Errorf("%v: %v", args, r)
			}
			contains(t, r.stderr, "is damaged", c.want, "--run "+sft.ID+"@last", "ddro runs rm "+sft.ID)
		}
		succeed(t, "-C", dir, "search", "pasta", "--run", sft.ID+"@last")
	}
}

func TestControlCharactersInIDsStayText(t *testing.T) {
	ids := []string{"a\x1b[31m", "b\tc", "d\u009b", "e\u202e", "f\x7f", "plain"}
	var rows string
	for i, id := range ids {
		row, err := json.Marshal(map[string]string{"_id": id, "title": fmt.Sprint("title ", i), "text": "some words of text about it"})
		ok(t, err)
		rows += string(row) + "\n"
	}
	dir := workspace(t, write(t, t.TempDir()+"/corpus.jsonl", rows))
	official, asJSON := succeed(t, "-C", dir, "docids", "--format", "official").stdout, succeed(t, "-C", dir, "docids", "--json").stdout
	stored, _ := filepath.Glob(dir + "/prepared/*/docids.tsv")
	for _, text := range []string{official, asJSON, read(t, stored[0])} {
		if strings.ContainsAny(text, "\x1b\u009b\u202e\x7f") || strings.Contains(text, "b\tc") {
			t.Errorf("raw in %q", text)
		}
	}
	table, err := docid.ReadTable(strings.NewReader(official), "official")
	ok(t, err)
	var listed struct{ Docids []docidRow }
	ok(t, json.Unmarshal([]byte(asJSON), &listed))
	for i, id := range ids {
		if table.Doc(i) != id || listed.Docids[i].Doc != id {
			t.Errorf("%q reads back as %q and %q", id, table.Doc(i), listed.Docids[i].Doc)
		}
	}
}

// The shape has 61 billion weights, which take a terabyte to train.
func TestAModelThatCannotFitIsRefusedByItsSettings(t *testing.T) {
	dir := workspace(t, kitchen, "model.width=4096", "model.layers=48", "model.feed_forward=65536")
	r := ddro("-C", dir, "train")
	if r.status != 1 {
		t.Error(r)
	}
	contains(t, r.stderr, "GB of memory", "model.width (4096)", "model.layers (48)")
}
