package cli

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"ddro/engine"
	"ddro/engine/run"
)

type updates struct{ Updates []engine.Updated }

func docidsOf(t *testing.T, dir, system string) map[string][]int32 {
	t.Helper()
	tokens := map[string][]int32{}
	for _, row := range decode[struct{ Docids []docidRow }](t, "-C", dir, "docids", "--run", system).Docids {
		tokens[row.Doc] = row.Tokens
	}
	return tokens
}

func TestUpdateForEveryKindOfDocid(t *testing.T) {
	codes := []string{"docid.parts=2", "docid.codes=4"}
	for name, set := range map[string][]string{
		"atomic": {"docid.kind=atomic"}, "branch": {"docid.kind=branch"}, "cluster": {"docid.kind=cluster", "docid.codes=4"},
		"tu": {"docid.kind=tu"}, "pq": append(codes, "docid.kind=pq"), "rq": append(codes, "docid.kind=rq"),
		"random start": {"docid.kind=tu", "model.start=random", "model.trains=all", "sft.pseudo_epochs=8"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, _ := changedKitchen(t, append([]string{"model.trains=embeddings", "model.width=32", "model.words=1000", "ddro.steps=2", "train.dev_checks=1"}, set...)...)
			old, before := labelled(t, dir, "ddro").ID, docidsOf(t, dir, "ddro")
			report := decode[updates](t, "-C", dir, "update").Updates
			if len(report) != 3 || report[1].Run != "ddro" || report[1].Updates != old || labelled(t, dir, "ddro").ID != report[1].ID {
				t.Fatalf("got %+v", report)
			}
			if s := report[1].Old; s.Queries == 0 || s.After < s.Before-0.15 {
				t.Errorf("it forgot: %+v", s)
			}
			after := docidsOf(t, dir, "ddro")
			for doc, tokens := range before {
				if !slices.Equal(tokens, after[doc]) || slices.Equal(tokens, after["samovar"]) {
					t.Errorf("%s moved from %v to %v, or is the samovar's", doc, tokens, after[doc])
				}
			}
			if got := ranked(t, dir, "samovar brass urn chimney"); got[0] != "samovar" {
				t.Errorf("the new words found %q", got)
			}
			if got := ranked(t, dir, "samovar brass urn chimney", "--run", old); slices.Contains(got, "samovar") {
				t.Errorf("the old run found %q", got)
			}
		})
	}
}

func TestUpdatesFollowOneAnother(t *testing.T) {
	dir, data := changedKitchen(t, "model.width=32", "model.words=1000")
	succeed(t, "-C", dir, "teach", pasta, "--doc", "mortar")
	fail(t, 1, "ddro update", "-C", dir, "teach", "tea urn", "--doc", "samovar")

	// Only SFT is updated, as after a kill; the same command then does the rest.
	succeed(t, "-C", dir, "update", "--run", "sft")
	reference := labelled(t, dir, "sft").ID
	contains(t, succeed(t, "-C", dir, "update").stderr, "taught to the new ddro: 1 of 1 met")
	if parent := labelled(t, dir, "ddro").Parent; parent != reference || labelled(t, dir, "taught").Parent != labelled(t, dir, "ddro").ID {
		t.Errorf("ddro follows %s, not %s, or taught has not followed it", parent, reference)
	}
	if got := ranked(t, dir, "nutmeg"); got[0] != "grater" {
		t.Errorf("the edit's word found %q", got)
	}
	contains(t, succeed(t, "-C", dir, "update").stderr, "nothing to update")
	contains(t, succeed(t, "-C", dir, "eval").stdout, "Not in the table (trained on earlier documents")

	file := filepath.Join(data, "corpus.jsonl")
	write(t, file, read(t, file)+`{"_id": "tagine", "title": "Tagine", "text": "A tagine is a conical clay pot from Morocco."}`+"\n")
	contains(t, succeed(t, "-C", dir, "update").stdout, `1 added ("tagine")`, "1 of 1")
	for query, want := range map[string]string{"conical Morocco": "tagine", "brass urn": "samovar"} {
		if got := ranked(t, dir, query); got[0] != want {
			t.Errorf("%q found %q", query, got)
		}
	}
	exported := filepath.Join(t.TempDir(), "model")
	succeed(t, "-C", dir, "export", exported)
	succeed(t, "-C", dir, "import", exported, "--name", "again")
	if got := ranked(t, dir, "conical Morocco", "--run", "again"); got[0] != "tagine" {
		t.Errorf("the export found %q", got)
	}
}

// labelled gives the run that a name means now.
func labelled(t *testing.T, dir, name string) *run.Run {
	t.Helper()
	w, err := engine.Open(dir, engine.Options{})
	ok(t, err)
	r, err := w.Run(name)
	ok(t, errors.Join(err, w.Close()))
	return r
}
