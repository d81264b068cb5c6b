package doc2query

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSampleFollowsTheSoftmaxOfTheTopK(t *testing.T) {
	var logits []float32
	for _, weight := range []float64{12, 6, 2, 1.5, 1, 0.5} {
		logits = append(logits, float32(100+math.Log(weight)))
	}
	const draws = 40_000
	for k, want := range map[int][]float64{1: {1, 0, 0, 0, 0, 0}, 3: {0.6, 0.3, 0.1, 0, 0, 0}, 6: {12. / 23, 6. / 23, 2. / 23, 1.5 / 23, 1. / 23, 0.5 / 23}} {
		shares, random := make([]float64, len(logits)), rand.New(rand.NewPCG(1, 2))
		for range draws {
			token, _ := Sample(logits[:k], random)
			shares[token] += 1. / draws
		}
		for token, share := range shares {
			if math.Abs(share-want[token]) > 0.01 || want[token] == 0 && share > 0 {
				t.Errorf("top %d: token %d has the share %.3f, want %.3f", k, token, share, want[token])
			}
		}
	}
}

func TestSampleRefusesWhatIsNotANumber(t *testing.T) {
	for _, logit := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		if _, ok := Sample([]float32{float32(logit), float32(logit)}, rand.New(rand.NewPCG(1, 2))); ok {
			t.Errorf("logits of %v were accepted", logit)
		}
	}
}

type numbered int

func (n numbered) Len() int        { return int(n) }
func (numbered) ID(doc int) string { return fmt.Sprint("d", doc) }

// batched writes queries that tell their batch, as the last bits of a model's logits may.
func batched(from, to int) (queries [][]string, err error) {
	for doc := from; doc < to; doc++ {
		queries = append(queries, []string{fmt.Sprintf("doc %d\nof batch %d", doc, from)})
	}
	return queries, nil
}

func TestAFileCutAnywhereIsCompletedAsIfItNeverWas(t *testing.T) {
	store := Store{t.TempDir(), Settings{}}
	want, err := store.Complete(t.Context(), numbered(40), 1, batched)
	if err != nil || len(want) != 40 || want[39][0] != "doc 39\nof batch 32" {
		t.Fatal(want, err)
	}
	path := filepath.Join(store.Dir, queriesFile)
	whole, _ := os.ReadFile(path)
	rapid.Check(t, func(r *rapid.T) {
		kept := whole[:rapid.IntRange(0, len(whole)).Draw(r, "size")]
		if err := os.WriteFile(path, kept, 0o666); err != nil {
			r.Fatal(err)
		}
		lines := strings.Count(string(kept), "\n")
		if queries, generated, err := store.Of(5); err != nil || generated != (lines > 5) || generated && queries[0] != want[5][0] {
			r.Errorf("with %d lines, document 5 has %q, %v, %v", lines, queries, generated, err)
		}
		got, err := store.Complete(t.Context(), numbered(40), 1, func(from, to int) ([][]string, error) {
			if to <= lines {
				return nil, errors.New("a saved batch was generated again")
			}
			return batched(from, to)
		})
		if now, _ := os.ReadFile(path); err != nil || !reflect.DeepEqual(got, want) || string(now) != string(whole) {
			r.Errorf("got %q, %v, and the file %q", got, err, now)
		}
	})
}

func TestANewerFormatIsRefusedAndLeft(t *testing.T) {
	store, newer := Store{t.TempDir(), Settings{PerDocument: 1}}, `{"format": 2}`
	path := filepath.Join(store.Dir, manifestFile)
	if err := os.WriteFile(path, []byte(newer), 0o666); err != nil {
		t.Fatal(err)
	}
	_, err := store.Complete(t.Context(), numbered(1), 1, batched)
	if now, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "upgrade ddro") || string(now) != newer {
		t.Errorf("got %v, and the manifest %s", err, now)
	}
}
