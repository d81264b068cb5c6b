package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestARunOverThePrintedQueriesIsATeacher(t *testing.T) {
	dir := workspace(t, kitchen, "ddro.teacher_queries=2")
	lines := strings.Split(strings.TrimSpace(succeed(t, "-C", dir, "queries").stdout), "\n")
	if len(lines) != 24 {
		t.Fatalf("got %d queries for 12 documents", len(lines))
	}
	id, _, _ := strings.Cut(lines[23], "\t")
	teacher := func(id string) string {
		return "ddro.teacher=" + write(t, filepath.Join(t.TempDir(), "teacher.run"), fmt.Sprintf("%s Q0 whisk 1 2 x\n%[1]s Q0 grater 2 1 x\n", id))
	}
	fail(t, 1, "ranks no document", "-C", dir, "train", "--set", teacher("unheard-of"))
	succeed(t, "-C", dir, "train", "--set", teacher(id))
}
