package corpus

import (
	"path/filepath"
	"strings"
	"testing"
)

const (
	marcoDocuments = "7\thttps://example.org/titan\tTitan\tLakes of methane.\n10\thttps://example.org/io\tIo\tVolcanoes, and sulphur.\n"
	marcoQueries   = "1\twhich moon has lakes\n2\tvolcanic moon\n3\tmethane rain\n"
)

func TestLayoutsGiveTheSameCorpus(t *testing.T) {
	want := beir.open(t).Fingerprint()
	first, second, _ := strings.Cut(beir["corpus.jsonl"], "\n")
	layouts := map[string]files{
		"gzipped": beir.with(files{"corpus.jsonl": "", "corpus.jsonl.gz": beir["corpus.jsonl"]}),
		"beside its archive": beir.with(files{
			"corpus.jsonl.gz": "stale", "qrels/dev.tsv.gz": "stale", "qrels/.DS_Store": "x", "qrels/README.txt": "x", "README.md": "x",
		}),
		"shards": beir.with(files{"corpus.jsonl": "", "corpus/docs00.json": first, "corpus/docs01.json": second}),
		"unpacked beside a workspace": {
			"w/ddro.toml": "x", "w/runs/a/config.json": "{}", "moons/corpus.jsonl": beir["corpus.jsonl"], "moons/queries.jsonl": beir["queries.jsonl"],
			"moons/qrels/train.tsv": beir["qrels/train.tsv"], "moons/qrels/dev.tsv": beir["qrels/dev.tsv"], "moons/qrels/test.tsv": beir["qrels/test.tsv"],
		},
		"any name": beir.with(files{"corpus.jsonl": "", "Moons.TSV": marcoDocuments, "README.md": "x"}),
		"MS MARCO": {
			"msmarco-docs.tsv.gz": marcoDocuments, "msmarco-docs-lookup.tsv.gz": "7\t0\t0\n",
			"msmarco-doctrain-queries.tsv.gz": "1\twhich moon has lakes\n", "msmarco-doctrain-qrels.tsv.gz": "1 0 7 2\n1 0 10 1\n",
			"msmarco-docdev-queries.tsv": "2\tvolcanic moon\n", "msmarco-docdev-qrels.tsv": "2 0 10 1\n",
			"msmarco-test2019-queries.tsv": "3\tmethane rain\n", "qrels.test": "3 Q0 7 1\n",
		},
	}
	for _, key := range []string{"id", "docid", "doc_id", "DocID"} {
		keyed := strings.NewReplacer(`"_id": "7"`, `"`+key+`": 7`, `"_id": "10"`, `"`+key+`": 10`, `"text"`, `"body"`)
		layouts["numbers keyed "+key] = beir.with(files{"corpus.jsonl": keyed.Replace(beir["corpus.jsonl"])})
	}
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) { expect(t, "fingerprint", layout.open(t).Fingerprint(), want) })
	}
}

func TestFilesMayBeNamedOneByOne(t *testing.T) {
	folder := beir.with(files{"elsewhere/a.tsv": marcoDocuments, "b.txt": marcoQueries}).writeTo(t, t.TempDir())
	want := beir.open(t).Fingerprint()
	for _, source := range []Source{
		{Path: filepath.Join(folder, "corpus.jsonl")},
		{Path: filepath.Join(folder, "elsewhere/a.tsv"), Queries: filepath.Join(folder, "b.txt"), Qrels: filepath.Join(folder, "qrels")},
	} {
		expect(t, source.Path, open(t, source, t.TempDir()).Fingerprint(), want)
	}
}

func TestEachSplitMayNumberItsOwnQueries(t *testing.T) {
	c := files{
		"collection.tsv":    "a\tone\nb\ttwo\n",
		"queries.train.tsv": "1\tfirst\n", "qrels.train.tsv": "1\t0\ta\t1\n",
		"queries.dev.tsv": "1\tsecond\n", "qrels.dev.tsv": "1\t0\tb\t1\n",
	}.open(t)
	expect(t, "texts", []string{c.Split(Train)[0].Text, c.Split(Dev)[0].Text}, []string{"first", "second"})

	inFolders := files{
		"collection.tsv":    "a\tone\nb\ttwo\n",
		"train/queries.tsv": "1\tfirst\n2\tthird\n", "train/qrels.tsv": "1\ta\n2\ta\n",
		"test/queries.tsv": "1\tsecond\n", "test/qrels.tsv": "1\tb\n2\tb\n",
	}.open(t)
	expect(t, "test borrows no text from train", inFolders.Split(Test), []Query{{"1", "second", []Judgment{{1, 1}}}})
	expect(t, "queries with no text", inFolders.Report().MissingQueries.Count, 1)
}

func TestTextFolder(t *testing.T) {
	notes := files{
		"a.md":              "\ufeff# Titan\r\n\r\nLakes.\r\n\r\nDunes.\r\n",
		"b.markdown":        "---\ntitle: \"Io: a moon\"\nurl: https://example.org/io\n---\nVolcanoes.",
		"c.md":              "Europa\n======\nIce.",
		"far/ice_giant.TXT": "Uranus.",
		"my notes.txt":      "Rings.",
		".git/x.txt":        "hidden", "picture.png": "x",
	}
	want := []Document{
		{"a.md", "Titan", "", "Lakes.\n\nDunes."},
		{"b.markdown", "Io: a moon", "https://example.org/io", "Volcanoes."},
		{"c.md", "Europa", "", "Ice."},
		{"far/ice_giant.TXT", "ice giant", "", "Uranus."},
		{"my%20notes.txt", "my notes", "", "Rings."},
	}
	expect(t, "documents", documents(notes.open(t)), want)

	judged := notes.with(files{"queries.txt": "1\trings\n", "qrels.txt": "1\tmy notes\t1\n1\ta.md\t2\n"}).open(t)
	expect(t, "documents beside queries", documents(judged), want)
	expect(t, "judgments", judged.Split(Train)[0].Judgments, []Judgment{{0, 2}, {4, 1}})
}

func TestRefusals(t *testing.T) {
	noQrels := files{"qrels/train.tsv": "", "qrels/dev.tsv": "", "qrels/test.tsv": ""}
	for want, layout := range map[string]files{
		"holds no documents":                        beir.with(files{"corpus.jsonl": ""}),
		"corpus.jsonl:3: ":                          beir.with(files{"corpus.jsonl": beir["corpus.jsonl"] + `{"_id": "8", `}),
		"every document is empty":                   {"corpus.jsonl": `{"id": 1, "text": ""}`},
		"any of corpus.csv, corpus.jsonl":           beir.with(files{"corpus.csv": "id,text\n1,a\n"}),
		"queries.jsonl has no qrels":                beir.with(noQrels),
		"has no queries to go with it":              beir.with(files{"queries.jsonl": ""}),
		"are both qrels for dev":                    beir.with(files{"qrels/valid.tsv": "2\t10\t1\n"}),
		`give the id "1" to different queries`:      {"docs.tsv": "a\tone\n", "queries.train.tsv": "1\tx\n", "queries.test.tsv": "1\ty\n", "qrels.tsv": "1 0 a 1"},
		"holds no documents, only README.md, x.zip": {"README.md": "# A set", "x.zip": "PK"},
		"any of the folders pair, triplet":          {"README.md": "x", "pair/train.csv": "x", "triplet/train.csv": "x"},
		"one of 2 shards, but there are only 1":     {"data/train-00000-of-00002.parquet": "x"},
		"not a whole Parquet file":                  {"corpus.parquet": "version https://git-lfs"},
		"judges document 0":                         {"docs.csv": "text\none\ntwo", "queries.tsv": "1\tx\n", "qrels.tsv": "1 0 0 1\n1 0 1 1"},
		`one of ["ref"], set data.id_column`:        {"docs.csv": "ref,text\n2,one\n1,two", "queries.tsv": "1\tx\n", "qrels.tsv": "1 0 1 1"},
		`one of ["page_id"], set data.id_column`:    {"docs.csv": ",page_id,text\n0,1,one\n1,2,two", "queries.tsv": "1\tx\n", "qrels.tsv": "1 0 1 1"},
		"it judges query 0, but":                    {"docs.tsv": "a\tone\n", "queries.json": `["x", "y"]`, "qrels.tsv": "0 0 a 1\n1 0 a 1"},
		"judges query 0":                            {"docs.tsv": "a\tone\n", "queries.txt": "x\ny\n", "qrels.tsv": "0 0 a 1\n1 0 a 1"},
		"has queries, but not their documents":      {"train.json": `[["why", 0]]`},
		"any of xquad.de.json, xquad.en.json":       {"xquad.en.json": squadArticle, "xquad.de.json": squadArticle},
		"docs:1: the file ends before":              {"docs": "<DOC>\n<DOCNO>1</DOCNO>\nx"},
		"docs:1: the next record opens":             {"docs": "<DOC>\n<DOCNO>1</DOCNO>\n<DOC><DOCNO>2</DOCNO></DOC>"},
		"queries has no qrels":                      {"README.md": "x", "corpus/a.parquet": "x", "queries/a.parquet": "x"},
		"any of articles.csv, faq.csv":              {"articles.csv": "id,text\n1,a", "faq.csv": "question,answer\nwhy,because"},
		"several qrels files":                       beir.with(noQrels).with(files{"qrels/a.tsv": "1 0 7 1", "qrels/b.tsv": "1 0 7 1"}),
		`dev.tsv: none of its queries, such as "9`:  beir.with(files{"qrels/dev.tsv": "9\t10\t1\n"}),
		`such as "D10", is in the corpus`:           beir.with(files{"qrels/dev.tsv": "2\tD10\t1\n"}),
	} {
		_, err := Open(Source{Path: layout.writeTo(t, t.TempDir())}, t.TempDir(), nil)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := Open(Source{Path: beir.writeTo(t, t.TempDir()), Qrels: "absent.tsv"}, t.TempDir(), nil)
	if err == nil || err.Error() != "absent.tsv: file does not exist; check data.qrels" {
		t.Error(err)
	}
}
