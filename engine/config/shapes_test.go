package config

import (
	"slices"
	"strings"
	"testing"
)

func TestEverySettingSaysWhatItShapes(t *testing.T) {
	_, docidKinds := Describe("docid.kind")
	known := append([]string{"dense", "rerank"}, docidKinds...)
	for _, s := range schema {
		if len(s.shapes) == 0 {
			t.Errorf("%s, or its section, needs a shapes tag", s.key)
		}
		for _, word := range s.shapes {
			product, kinds, _ := strings.Cut(word, ":")
			if !slices.Contains([]Product{"nothing", Docids, SFTRun, DDRORun, ControlRun}, Product(product)) {
				t.Errorf("%s shapes %q, which is no product", s.key, product)
			}
			for kind := range strings.SplitSeq(kinds, ",") {
				if kind != "" && !slices.Contains(known, kind) {
					t.Errorf("%s is limited to the unknown kind or system %q", s.key, kind)
				}
			}
		}
	}
}

func TestASettingShapesAllThatFollowsFromItsProduct(t *testing.T) {
	for _, c := range []struct{ under, key, want string }{
		{"docid.kind=tu", "docid.max_tokens", "docids sft ddro control"},
		{"docid.kind=pq", "docid.max_tokens", ""},
		{"docid.kind=tu", "seed", "sft ddro control"},
		{"docid.kind=pq", "seed", "docids sft ddro control"},
		{"seed=0", "search.length_penalty", "sft ddro control"},
		{"seed=0", "ddro.beta", "ddro control"},
		{"seed=0", "threads", ""},
		{"ddro.teacher=bm25", "dense.encoder", ""},
		{"ddro.teacher=rerank:bm25+Dense", "dense.encoder", "ddro control"},
		{"ddro.teacher=rerank:bm25", "rerank.depth", "ddro control"},
		{"ddro.reference=theirs", "model.width", "sft"},
		{"ddro.reference=theirs", "sft.batch", "sft control"},
	} {
		var got []string
		for _, product := range []Product{Docids, SFTRun, DDRORun, ControlRun} {
			if slices.Contains(must(Config{}.With(c.under)).Shaping(product), c.key) {
				got = append(got, string(product))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("under %s, %s shapes %q, want %q", c.under, c.key, got, c.want)
		}
	}
}
