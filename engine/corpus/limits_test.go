package corpus

import (
	"strings"
	"testing"

	"ddro/internal/textfile"
)

func TestDocumentSizeLimit(t *testing.T) {
	const mebibyte = 1 << 20
	lines := strings.Repeat(strings.Repeat("a", mebibyte-1)+"\n", textfile.MaxLine/mebibyte+1)
	for name, content := range map[string]string{"book.txt": lines, "corpus.csv": "id,text\n1,\"" + lines + "\""} {
		_, err := Open(Source{Path: files{name: content}.writeTo(t, t.TempDir())}, t.TempDir(), nil)
		if err == nil || !strings.Contains(err.Error(), name+":") || !strings.Contains(err.Error(), "limit of 64 MiB") {
			t.Errorf("%s: got %.200v", name, err)
		}
	}
}
