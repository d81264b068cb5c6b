package layouts

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func BenchmarkReadDocuments(b *testing.B) {
	text := strings.Repeat("the kiln hardens clay with heat ", 15)
	for name, record := range map[string]string{
		"corpus.jsonl": `{"_id": "%d", "text": "%s"}` + "\n",
		"corpus.tsv":   "%d\t%s\n",
		"corpus.trec":  "<DOC>\n<DOCNO>%d</DOCNO>\n<TEXT>\n%s\n</TEXT>\n</DOC>\n",
	} {
		b.Run(name, func(b *testing.B) {
			var content []byte
			for i := range 20_000 {
				content = fmt.Appendf(content, record, i, text)
			}
			path := filepath.Join(b.TempDir(), name)
			if err := os.WriteFile(path, content, 0o600); err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				if _, err := Of(path, Options{}).ReadDocuments(path, Options{}, func(Document) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
