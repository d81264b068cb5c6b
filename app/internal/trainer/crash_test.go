package trainer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheExcerptIsWhereTheCrashBegan(t *testing.T) {
	log := filepath.Join(t.TempDir(), "trainer.log")
	earlier := "panic: of another trainer\n"
	for text, first := range map[string]string{
		"sft: 40%\nSIGSEGV: segmentation violation\n" + strings.Repeat("goroutine 9 [idle]:\n", 99): "SIGSEGV: segmentation violation",
		"1\n2\n3\n4\n5\n6\n\nthe disk is full\n":                                                    "3",
	} {
		if err := os.WriteFile(log, []byte(earlier+text), 0o666); err != nil {
			t.Fatal(err)
		}
		if lines := crashExcerpt(log, int64(len(earlier))); len(lines) != 5 || lines[0] != first {
			t.Errorf("the excerpt is %q", lines)
		}
	}
}
