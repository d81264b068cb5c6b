package table

import (
	"strings"
	"testing"
)

func TestNarrowedCutsOnlyTheNamedColumns(t *testing.T) {
	long := strings.Repeat("a", 30)
	wide := Table{Header: []string{"doc", "title", "docid"}, Rows: [][]string{{long, long + long, long}}}
	for width, want := range map[int]string{
		200: long + "  " + long + long + "  " + long,
		74:  long + "  " + long[:19] + "…  " + long[:19] + "…",
		10:  long + "  " + long[:15] + "…  " + long[:15] + "…",
	} {
		var out strings.Builder
		if err := wide.Narrowed(width, "title", "docid").Write(&out, "text"); err != nil || !strings.HasSuffix(out.String(), "\n"+want+"\n") {
			t.Errorf("at %d: %v\n%s", width, err, &out)
		}
	}
}
