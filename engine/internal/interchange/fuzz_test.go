package interchange

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// fuzzFile gives read a file of each content. An error must name the file.
func fuzzFile(f *testing.F, name string, seeds []string, read func(t *testing.T, path string) error) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), name)
	f.Fuzz(func(t *testing.T, content string) {
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		if err := read(t, path); err != nil && !strings.Contains(err.Error(), path) {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func FuzzPseudoQueries(f *testing.F) {
	fuzzFile(f, "queries", pseudoFiles, func(t *testing.T, path string) error {
		got, err := ReadPseudoQueries(path, three)
		if all := slices.Concat(got.ByDoc...); err == nil && (len(all) == 0 || slices.Contains(all, "")) {
			t.Errorf("accepted %q", got.ByDoc)
		}
		return err
	})
}

func checkEmbeddings(t *testing.T, path string) error {
	got, err := ReadEmbeddings(path, three)
	if err == nil && (len(got) == 0 || len(got)%three.Len() != 0) {
		t.Errorf("accepted %v", got)
	}
	return err
}

func FuzzEmbeddings(f *testing.F) { fuzzFile(f, "embeddings", embeddingFiles, checkEmbeddings) }

func FuzzNPY(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.npy")
	var seeds []string
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		seeds = append(seeds, string(data))
	}
	fuzzFile(f, "embeddings.npy", seeds, checkEmbeddings)
}

func FuzzTestSet(f *testing.F) {
	fuzzFile(f, "test", []string{testRows}, func(t *testing.T, path string) error {
		rows, err := ReadTestSet(path, 10)
		for _, row := range rows {
			if slices.Min(row.Input) < 0 || slices.Max(row.Input) >= 10 || row.Doc == "" {
				t.Errorf("accepted %v", row)
			}
		}
		return err
	})
}

func FuzzTable(f *testing.F) {
	fuzzFile(f, "docids", []string{"[d1]\t5,1\n[7]\t6,1\n", "D1\t50,55\nD2\t54,59\n"}, func(t *testing.T, path string) error {
		table, err := ReadTable(path, 60)
		if err != nil {
			return err
		}
		if first, codes := table.Codes(60); first < 0 || codes < 0 || first+codes > 60 {
			t.Errorf("%d codes from %d", codes, first)
		}
		if a, err := table.Align(three); err == nil && three.Len()-len(a.Lacking) != table.Len()-len(a.Extra) {
			t.Errorf("%d rows, with %q lacking and %q extra", table.Len(), a.Lacking, a.Extra)
		}
		return nil
	})
}
