package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ddro/engine"
	"ddro/engine/corpus"
)

const pasta = "what drains boiled pasta"

func TestTeach(t *testing.T) {
	for name, set := range map[string][]string{"content": nil, "random": {"model.start=random", "model.trains=all", "docid.kind=tu"}} {
		t.Run(name, func(t *testing.T) {
			dir := workspace(t, kitchen, set...)
			succeed(t, "-C", dir, "train", "--run", "sft")
			before, parentWeights := ranked(t, dir, pasta), weights(t, dir, "sft")
			taughtRanks := func(query string) []string { return ranked(t, dir, query, "--run", "taught") }

			taught := decode[engine.Taught](t, "-C", dir, "teach", pasta, "--doc", before[3])
			if l := taught.Lessons[0]; taught.Parent != "sft" || l.Before != 4 || l.After != 1 || !l.Met || taughtRanks(pasta)[0] != before[3] {
				t.Fatalf("got %+v", taught)
			}
			first := taughtRanks(pasta)

			const eggs = "beats air into eggs"
			others := ranked(t, dir, eggs)
			succeed(t, "-C", dir, "teach", eggs, "--doc", others[2], "--over", others[1])
			succeed(t, "-C", dir, "teach", eggs, "--wrong", others[5])
			now := taughtRanks(eggs)
			if at := slices.Index(now, others[2]); at < 0 || slices.Contains(now[:at], others[1]) || slices.Contains(now, others[5]) || taughtRanks(pasta)[0] != before[3] {
				t.Errorf("%q went from %q to %q, and %q is %q", eggs, others, now, pasta, taughtRanks(pasta))
			}
			sameWeights(t, weights(t, dir, "sft"), parentWeights)
			if runs := succeed(t, "-C", dir, "runs").stdout; strings.Count(runs, "taught-") != 1 {
				t.Errorf("there should be one taught run:\n%s", runs)
			}

			succeed(t, "-C", dir, "feedback", "undo")
			succeed(t, "-C", dir, "feedback", "undo", "2")
			if again := taughtRanks(pasta); !slices.Equal(again, first) {
				t.Errorf("undoing left %q, not %q", again, first)
			}
			contains(t, succeed(t, "-C", dir, "feedback", "undo").stdout, "No feedback is left")
			fail(t, 1, "nothing has been taught", "-C", dir, "search", pasta, "--run", "taught")
		})
	}
}

func TestTaughtQueriesLeaveTheFigures(t *testing.T) {
	dir := trainedWorkspace(t)
	w, err := engine.Open(dir, engine.Options{})
	ok(t, err)
	judged := w.Corpus().Split(corpus.Dev)[0]
	ok(t, w.Close())
	id, query := judged.ID, judged.Text
	before := ranked(t, dir, query)
	succeed(t, "-C", dir, "teach", strings.ToUpper(query), "--doc", before[1])
	contains(t, succeed(t, "-C", dir, "eval").stdout, "taught", "trained on their wording: 1 of")
	parent, taught := decode[missReport](t, "-C", dir, "misses", "--run", "ddro"), decode[missReport](t, "-C", dir, "misses", "--run", "taught")
	if parent.LeftOut != 0 || taught.LeftOut != 1 || taught.Queries != parent.Queries-1 {
		t.Errorf("misses counts %d queries and leaves out %d; for the parent, %d and %d", taught.Queries, taught.LeftOut, parent.Queries, parent.LeftOut)
	}
	if alone := succeed(t, "-C", dir, "eval", "--run", "ddro").stdout; strings.Contains(alone, "Left out") {
		t.Errorf("the parent learnt nothing:\n%s", alone)
	}
	contains(t, succeed(t, "-C", dir, "feedback", "export", "qrels").stdout, id+"\t0\t"+before[1]+"\t1\n")
	contains(t, succeed(t, "-C", dir, "feedback", "export", "triples").stdout, id+"\t"+before[1]+"\t"+before[0]+"\n")
	succeed(t, "-C", dir, "export", filepath.Join(t.TempDir(), "model"), "--run", "taught")
}

func TestTeachRefuses(t *testing.T) {
	dir := trainedWorkspace(t)
	fail(t, 2, "--doc", "-C", dir, "teach", pasta)
	fail(t, 2, "--over needs --doc", "-C", dir, "teach", pasta, "--over", "whisk")
	fail(t, 2, "query is empty", "-C", dir, "teach", "--doc", "whisk")
	fail(t, 2, "above itself", "-C", dir, "teach", pasta, "--doc", "whisk", "--over", "whisk")
	fail(t, 1, "no document has the id", "-C", dir, "teach", pasta, "--doc", "ladle")
	fail(t, 1, "no word", "-C", dir, "teach", "?!", "--doc", "whisk")
	fail(t, 1, "has no model", "-C", dir, "teach", pasta, "--doc", "whisk", "--run", "bm25")
	fail(t, 1, "no feedback to undo", "-C", dir, "feedback", "undo")

	file := write(t, filepath.Join(dir, "feedback.jsonl"), "\ufeff{\"query\": \"eggs\", \"doc\": \"ladle\"}\r\n\r\n{\"query\": \"pasta\", \"doc\": \"whisk\"}")
	contains(t, succeed(t, "-C", dir, "teach").stdout, "Skipped: no document has the id \"ladle\"", "→ 1")
	write(t, file, `{"query": "eggs", "document": "whisk"}`)
	fail(t, 1, "feedback.jsonl, line 1", "-C", dir, "teach", pasta, "--doc", "whisk")
}

func TestFeedbackFollowsItsDocuments(t *testing.T) {
	data := t.TempDir()
	rows := []string{"a whisk beats eggs", "a colander drains pasta", "a mortar grinds spices", "a grater shreds cheese"}
	writeRows := func(rows ...string) {
		text := ""
		for i, row := range rows {
			text += fmt.Sprintf(`{"_id": "%d", "text": %q}`+"\n", i, row)
		}
		write(t, filepath.Join(data, "corpus.jsonl"), text)
	}
	writeRows(rows...)
	dir := workspace(t, data)
	succeed(t, "-C", dir, "train", "--run", "sft")
	succeed(t, "-C", dir, "teach", "omelette", "--doc", "0")
	succeed(t, "-C", dir, "teach", "paste", "--doc", "2")
	if said := succeed(t, "-C", dir, "search", "paste", "--correct").stdout; strings.Contains(said, "Nothing in") || strings.Contains(said, "results for") {
		t.Errorf("a taught query was doubted:\n%s", said)
	}

	writeRows(rows[1:]...)
	contains(t, succeed(t, "-C", dir, "runs").stdout, "done, outdated")
	contains(t, succeed(t, "-C", dir, "update").stderr, "1 of 2 met", `"0" has been removed`)
	if got := ranked(t, dir, "paste", "--run", "taught"); got[0] != "1" {
		t.Errorf("the mortar is now 1, and taught has %q", got)
	}
	if qrels := succeed(t, "-C", dir, "feedback", "export", "qrels").stdout; strings.Count(qrels, "\n") != 1 || !strings.HasSuffix(qrels, "\t0\t1\t1\n") {
		t.Errorf("the qrels are %q", qrels)
	}
	contains(t, succeed(t, "-C", dir, "search", "omelette").stdout, "Nothing in the corpus")
}
