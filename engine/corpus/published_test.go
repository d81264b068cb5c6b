package corpus

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

const kiln, loom, mill = "A kiln hardens clay with heat.", "A loom weaves thread into cloth.", "A mill grinds grain into flour."

// answers lists "query → start of a relevant document's text", sorted, for the named splits or else all real ones.
func answers(c *Corpus, splits ...string) (all []string) {
	if splits == nil {
		splits = slices.DeleteFunc(slices.Clone(splitNames), c.IsPseudo)
	}
	for _, name := range splits {
		for _, query := range c.Split(name) {
			for _, doc := range query.Best() {
				all = append(all, fmt.Sprintf("%s → %.6s", query.Text, c.Document(doc).Text))
			}
		}
	}
	slices.Sort(all)
	return all
}

var toolAnswers = []string{"how is cloth made → A loom", "what hardens clay → A kiln", "where does flour come from → A mill"}

func openCase(t *testing.T, name string, options Options) *Corpus {
	t.Helper()
	return open(t, Source{Path: filepath.Join("testdata", name), Options: options}, t.TempDir())
}

func texts(c *Corpus) (all []string) {
	for _, d := range documents(c) {
		all = append(all, d.Title+"|"+d.Text)
	}
	return all
}

func TestPublishedLayouts(t *testing.T) {
	titled := []string{"Kilns|" + kiln, "Looms|" + loom, "Mills|" + mill}
	const more = " It is an old tool."
	for name, want := range map[string][]string{
		"parquet": titled, "parquet-nested": titled, "smart": titled, "trec": titled, "squad": titled, "tevatron": titled,
		"jsonl-qrels": titled, "two-column-qrels": titled,
		"dsi":          {"|" + kiln, "|" + loom, "|" + mill},
		"nan-title":    {"|" + kiln, titled[1], titled[2]},
		"text-as-list": {titled[0] + more, titled[1] + more, titled[2] + more},
	} {
		t.Run(name, func(t *testing.T) {
			c := openCase(t, name, Options{})
			expect(t, "documents", slices.Sorted(slices.Values(texts(c))), slices.Sorted(slices.Values(want)))
			expect(t, "answers", answers(c), toolAnswers)
			expect(t, "warnings", c.Report().Warnings(), []string(nil))
		})
	}
	expect(t, "DPR's passages", texts(openCase(t, "id-text-title", Options{})), titled)

	parquet := openCase(t, "parquet", Options{})
	expect(t, "Parquet's test queries", answers(parquet, Test), toolAnswers)
	expect(t, "unused", parquet.Unused(), []string{"README.md"})

	pairs := openCase(t, "question-pairs", Options{})
	expect(t, "documents of pairs", pairs.Len(), 3)
	expect(t, "pairs", answers(pairs), slices.Insert(slices.Clone(toolAnswers), 2, "what is a kiln for → A kiln"))
}

func TestOrdinaryTables(t *testing.T) {
	expect(t, "a bare CR", texts(openCase(t, "bare-cr", Options{})),
		[]string{"|The mill.\n Fine flour", "|The lantern", "|The orchard.\n Some pears", "|An anvil"})

	floats := openCase(t, "tables/float-ids.csv", Options{})
	expect(t, "float ids", []string{floats.ID(0), floats.ID(1)}, []string{"101", "102"})
	expect(t, "verbatim ids", openCase(t, "tables/float-ids.csv", Options{VerbatimIDs: true}).ID(0), "101.0")

	faq := openCase(t, "tables/question-answer.csv", Options{})
	expect(t, "FAQ", []any{faq.Len(), answers(faq)}, []any{2, toolAnswers[:2]})
	expect(t, "beside the FAQ", faq.Unused(), []string{"cp1252.csv", "float-ids.csv"})

	_, err := Open(Source{Path: "testdata/tables/cp1252.csv"}, t.TempDir(), nil)
	if err == nil || !strings.Contains(err.Error(), "cp1252.csv:2: ") || !strings.Contains(err.Error(), "data.encoding=windows-1252") {
		t.Errorf("got %v", err)
	}
	expect(t, "Windows-1252", openCase(t, "tables/cp1252.csv", Options{Encoding: "windows-1252"}).Title(0), "Café")
}

func TestNamedColumns(t *testing.T) {
	folder, cache := files{
		"books.csv": "Ref,title,author,Short Summary\nb7,Kilns,Anon," + kiln,
		"bare.csv":  "Kilns,b7," + kiln,
		"faq.csv":   "prompt,reply\nwhat hardens clay," + kiln,
	}.writeTo(t, t.TempDir()), t.TempDir()
	with := func(name string, columns Columns) Source {
		return Source{Path: filepath.Join(folder, name), Options: Options{Columns: columns}}
	}
	want := []Document{{"b7", "Kilns", "", kiln}}
	expect(t, "by heading", documents(open(t, with("books.csv", Columns{ID: "ref", Text: "short_summary"}), cache)), want)
	expect(t, "another column, same cache", open(t, with("books.csv", Columns{Text: "author"}), cache).Document(0), Document{"1", "Kilns", "", "Anon"})
	expect(t, "by number", documents(open(t, with("bare.csv", Columns{ID: "2", Title: "1", Text: "3"}), cache)), want)
	expect(t, "pairs", answers(open(t, with("faq.csv", Columns{Query: "prompt", Text: "reply"}), cache)), toolAnswers[1:2])
	for _, columns := range []Columns{{ID: "isbn", Text: "author"}, {Text: "blurb"}} {
		if _, err := Open(with("books.csv", columns), cache, nil); err == nil || !strings.Contains(err.Error(), `but the columns are ["Ref"`) {
			t.Errorf("%+v: got %v", columns, err)
		}
	}
}

const squadArticle = `{"data": [{"title": "Old_tools", "paragraphs": [{"context": "` + kiln + `", "qas": [
	{"id": "a", "question": "what hardens clay"}, {"id": "x", "question": "who is it", "is_impossible": true}]}]}], "version": "v2.0"}`

// Each collection has the kiln's query in train and the loom's in dev, under its publisher's names.
func TestCollectionsAsTheyAreDownloaded(t *testing.T) {
	const clay, cloth = "what hardens clay", "how is cloth made"
	dpr := func(question, id, text string) string {
		return fmt.Sprintf("[\n {\n \"question\": %q,\n \"positive_ctxs\": [{\"title\": \"\", \"text\": %q, \"psg_id\": %q}],\n \"negative_ctxs\": []\n }\n]", question, text, id)
	}
	for name, c := range map[string]struct {
		files
		unused []string
	}{
		"MS MARCO": {files{
			"collection.tsv": "0\t" + kiln + "\n1\t" + loom, "queries.train.tsv": "5\t" + clay, "qrels.train.tsv": "5\t0\t0\t1",
			"queries.dev.tsv": "6\t" + cloth + "\n7\tother", "qrels.dev.tsv": "6\t0\t1\t1\n7\t0\t1\t1",
			"queries.dev.small.tsv": "6\t" + cloth, "qrels.dev.small.tsv": "6\t0\t1\t1", "queries.eval.tsv": "8\tunjudged",
		}, []string{"qrels.dev.tsv"}},
		"NFCorpus": {files{
			"README.txt": "x", "raw/doc_dump.txt": "x", "train.docs": "MED-1\t" + kiln, "dev.docs": "MED-1\t" + kiln + "\nMED-2\t" + loom,
			"train.titles.queries": "PLAIN-1\t" + clay, "train.all.queries": "PLAIN-1\ta page", "dev.titles.queries": "PLAIN-2\t" + cloth,
			"train.2-1-0.qrel": "PLAIN-1\t0\tMED-1\t2", "train.3-2-1.qrel": "PLAIN-1\t0\tMED-2\t3", "dev.2-1-0.qrel": "PLAIN-2\t0\tMED-2\t2",
		}, []string{"README.txt", "raw/", "train.3-2-1.qrel", "train.all.queries"}},
		"GenRet": {files{
			"corpus_lite.json": `["` + kiln + `", "` + loom + `"]`, "train.json": `[["` + clay + `", 0]]`, "train.json.qg.json": `[["made up", 1]]`,
			"dev.json": `[["` + cloth + `", [1]]]`, "dev_unseen.json": `[["other", 1]]`,
		}, []string{"dev_unseen.json", "train.json.qg.json"}},
		"DSI-QG": {files{
			"nq_corpus.tsv":          "0\t" + kiln + "\n1\t" + loom,
			"nq_DSI_train_data.json": `{"text_id": 0, "text": "Passage: x"}` + "\n" + `{"text_id": 0, "text": "Question: ` + clay + `"}`,
			"nq_DSI_dev_data.json":   `{"text_id": 1, "text": "Question: ` + cloth + `"}`,
		}, nil},
		"DPR": {files{
			"psgs_w100.tsv.gz":        "id\ttext\ttitle\n1\t\"" + kiln + "\"\tKilns\n2\t\"" + loom + "\"\tLooms",
			"biencoder-nq-train.json": dpr(clay, "1", kiln), "biencoder-nq-dev.json": dpr(cloth, "2", loom),
		}, nil},
		"DPR without its passages": {files{"nq-train.json": dpr(clay, "1", kiln), "nq-dev.json": dpr(cloth, "2", loom)}, nil},
		"SQuAD": {files{
			"train-v2.0.json": squadArticle, "evaluate.py": "x",
			"dev-v2.0.json": strings.NewReplacer(kiln, loom, clay, cloth).Replace(squadArticle),
		}, []string{"evaluate.py"}},
		"MTEB": {files{
			"README.md": "x", "corpus.jsonl": `{"_id": "1", "text": "` + kiln + `"} {"_id": "2", "text": "` + loom + `"}`,
			"queries.jsonl":  `{"_id": "1", "text": "` + clay + `"} {"_id": "2", "text": "` + cloth + `"}`,
			"data/train.csv": "query-id,corpus-id,score\n1.0,1.0,1", "data/dev.jsonl": `{"query-id": "2", "corpus-id": "2", "score": 1}`,
		}, []string{"README.md"}},
		"sentence-transformers": {files{
			"README.md": "x", "triplet/train.jsonl.gz": `["` + clay + `", "` + kiln + `", "` + mill + `"]`,
			"triplet/validation.csv": "anchor,positive,label\n" + cloth + "," + loom + ",1\n" + cloth + "," + mill + ",0",
		}, []string{"README.md"}},
		"Tevatron, with qrels for dev": {files{
			"corpus.tsv": "1\t" + kiln + "\n2\t" + loom, "train.json": dpr(clay, "1", kiln), "dev_queries.tsv": "7\t" + cloth, "qrels.dev.txt": "7 0 2 1",
		}, nil},
		"Hugging Face's conversion": {files{
			"corpus/corpus/0000.csv": "_id,text\n1," + kiln + "\n2," + loom, "queries/queries/0000.csv": "_id,text\n1," + clay + "\n2," + cloth,
			"default/train/0000.csv": "query-id,corpus-id,score\n1,1,1", "default/dev/0000.csv": "query-id,corpus-id,score\n2,2,1",
		}, nil},
		"SQuAD and MS MARCO on Hugging Face": {files{
			"train.jsonl": `{"query": "` + clay + `", "answers": ["x"], "passages": {"is_selected": [0, 1], "url": ["u", "v"], "passage_text": ["` + mill + `", "` + kiln + `"]}}`,
			"validation.jsonl": `{"id": "a", "context": "` + loom + `", "question": "` + cloth + `", "answers": {"text": ["x"], "answer_start": [0]}}
				{"id": "b", "context": "` + loom + `", "question": "who is it", "answers": {"text": [], "answer_start": []}}`,
		}, nil},
		"an article a line, and an FAQ": {files{
			"train.jsonl": `{"title": "T", "paragraphs": [{"context": "` + kiln + `", "qas": [{"question": "` + clay + `"}]}]}`,
			"dev.csv":     "Question_ID,Questions,Answers,Score\n1," + cloth + "," + loom + ",0",
		}, nil},
		"labels that are no grades": {files{
			"train.jsonl": `{"query": "` + clay + `", "passage": "` + kiln + `", "relevant": true} {"query": "` + clay + `", "passage": "` + mill + `", "relevant": false}`,
			"dev.csv":     "query,passage,score\n" + cloth + "," + loom + ",1.0\n" + cloth + "," + mill + ",0.0",
		}, nil},
		"lists of ids": {files{
			"corpus.json": `{"d1": "` + kiln + `", "d2": "` + loom + `"}`,
			"train.jsonl": `{"query": "` + clay + `", "doc_id": ["d1"]}`, "dev.json": `{"examples": [{"query": "` + cloth + `", "relevant_docs": ["d2"]}]}`,
		}, nil},
		"Python's dictionaries and frames": {files{
			"corpus.json": `{"1": {"text": "` + kiln + `"}, "2": {"text": "` + loom + `"}}`, "allQueries.json": `{"q1": "` + clay + `", "q2": "` + cloth + `"}`,
			"trainQrels.json": `{"q1": [1]}`, "devset_qrels.json": `{"qid": {"0": "q2", "1": "q2"}, "docno": {"0": 2, "1": 1}, "label": {"0": true, "1": false}}`,
		}, nil},
		"stray files": {files{
			"notes.txt": "x", "DATASHEET.md": "x", "about.json": `{"name": "Tools", "description": "Questions about old tools."}`,
			"faq/train.csv": "q,a\n" + clay + "," + kiln + "\n" + clay + "," + kiln + "\n" + clay + "," + kiln, "faq/dev.csv": "q,a\n" + cloth + "," + loom,
		}, []string{"DATASHEET.md", "about.json", "notes.txt"}},
		"notes in a folder": {files{
			"tools/kiln.txt": kiln, "tools/loom.txt": loom, "prices.csv": "kiln,3\nloom,4\nmill,5", "queries.tsv": "1\t" + clay + "\n2\t" + cloth,
			"train.qrels": "1 0 kiln 1", "dev.qrels": "2 0 loom.txt 1",
		}, []string{"prices.csv"}},
		"a text a line": {files{
			"stopwords.txt": "a",
			"corpus.txt":    kiln + "\n\n" + loom + "\n" + mill, "train-queries.txt": "well, then\n" + clay, "train-qrels.txt": "2 1",
			"dev-queries.txt": "Q7: unjudged\nQ9: " + cloth, "dev-qrels.txt": "Q9 2",
		}, []string{"stopwords.txt"}},
	} {
		t.Run(name, func(t *testing.T) {
			read := c.open(t)
			expect(t, "train", answers(read, Train), toolAnswers[1:2])
			expect(t, "dev", answers(read, Dev), toolAnswers[:1])
			expect(t, "unused", read.Unused(), c.unused)
			expect(t, "warnings", read.Report().Warnings(), []string(nil))
		})
	}
}

func TestClassicCollections(t *testing.T) {
	smart := ".I 1\n.T \nKilns\n.A\nAnon\n.W\nA kiln hardens\nclay with heat.\n.X\n1\t5\t1\n.I 2\n.W\n" + loom + "\n"
	for name, f := range map[string]files{
		"CACM": {
			"cacm.all": smart, "query.text": ".I 1\n.W\n what hardens clay\n.N\n 1. Anon\n\n.I 2\n.W\nhow is cloth made\n.I 0\n",
			"qrels.text": "01 1  0 0\n02 2  0 0\n", "common_words.txt": "a\nan", "cite.txt": "x",
		},
		"Cranfield": {"cran.all.1400": smart, "cran.qry": ".I 001\n.W\nwhat hardens clay\n.I 004\n.W\nhow is cloth made\n", "cranqrel": "1 1 1\n1 2 4\n2 2 2\n2 1 -1\n"},
		"Vaswani": {
			"doc-text.trec": "<DOC>\n<DOCNO>1</DOCNO>\n" + kiln + "\n</DOC>\n<DOC>\n<DOCNO>2</DOCNO>\n" + loom + "\n</DOC>\n", "qrels": "1 0 1 1\n2 0 2 1\n",
			"query-text.trec": "<top>\n<num>1</num><title>\nwhat hardens clay\n</title>\n</top>\n<top>\n<num>2</num><title>\nhow is cloth made\n</title>\n</top>\n",
		},
		"TREC's disks": {
			"FT/FT911_1":     "<DOC>\n<DOCNO>FT-1</DOCNO>\n<DATE>910514</DATE>\n<TEXT>\n<P>A kiln hardens</P>\n</TEXT>\n<TEXT><!-- PJG -->clay with heat&#46;</TEXT>\n</DOC>",
			"LA/LA010189.gz": "<doc><docno> LA-2 </docno><text>" + loom + "</text></doc>", "FT/readchg.txt": "x", "qrels.51-52.txt": "51 0 FT-1 1\n52 0 LA-2 1",
			"04.testset": "<top>\n<num> Number: 051\n<dom> Domain: Crafts\n<title> Topic: what hardens clay\n<desc> Description:\nx\n</top>\n<top><num>052<title>how is cloth made</top>",
		},
		"the Web track": {
			"docs.trecweb": "<DOC><DOCNO>1</DOCNO><DOCHDR>\nhttp://a.org 200\n</DOCHDR><html>" + kiln + "</html></DOC><DOC><DOCNO>2</DOCNO>" + loom + "</DOC>",
			"topics.xml":   `<?xml version="1.0"?><topics><topic number="1"><query>what hardens clay</query></topic><topic number='2'><query>how is cloth made</query></topic></topics>`,
			"qrels.txt":    "1 0 1 1\n2 0 2 1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := f.open(t)
			expect(t, "texts", []any{c.Len(), c.Document(0).Text, c.Document(1).Text}, []any{2, kiln, loom})
			expect(t, "answers", answers(c), toolAnswers[:2])
		})
	}
}

func TestNegativesBelongToTheTrainingQueries(t *testing.T) {
	row := func(query, positive, rest string) string {
		return fmt.Sprintf(`{"query_id": 1, "query": %q, "positive_ctxs": [{"id": %q}], %s}`, query, positive, rest)
	}
	f := files{
		"corpus.tsv":  "a\tone\nb\ttwo\nc\tthree\n",
		"train.jsonl": row("first", "a", `"negative_ctxs": [{"id": "b"}, {"id": "a"}, {"id": "gone"}], "hard_negative_ctxs": [{"id": "c"}]`),
		"dev.jsonl":   row("second", "b", `"negative_ctxs": [{"id": "a"}]`),
	}
	c := f.open(t)
	expect(t, "negatives", c.Negatives(c.Split(Train)[0]), []int32{2, 1})
	other := f.with(files{"train.jsonl": row("first", "a", `"negative_ctxs": [{"id": "b"}]`)}).open(t)
	expect(t, "other negatives", other.Fingerprint().Changed(c.Fingerprint()), []string{"train queries"})
}

func TestAListOfPositivesIsSeveralDocuments(t *testing.T) {
	c := files{"test.jsonl": fmt.Sprintf(`{"id": "a", "query": "tools", "positive": [%q, %q], "negative": [%q]}`, kiln, loom, mill)}.open(t)
	expect(t, "answers", []any{c.Len(), c.Split(Test)[0].ID, answers(c)}, []any{3, "a", []string{"tools → A kiln", "tools → A loom"}})
}

func TestLoneQrelsHaveTheSplitOfTheirQueries(t *testing.T) {
	c := files{"collection.tsv": "1\t" + kiln, "test2019-queries.tsv": "5\twhat hardens clay", "2019qrels-pass.txt": "5 Q0 1 2"}.open(t)
	expect(t, "test", answers(c, Test), toolAnswers[1:2])
}

func TestThePlainestQueriesFileWins(t *testing.T) {
	c := beir.with(files{"queries - Copy.tsv": "2\tan older wording"}).open(t)
	expect(t, "dev", []any{c.Split(Dev)[0].Text, c.Report().DuplicateQueryIDs.Count}, []any{"volcanic moon", 1})
}

func TestAColumnOfQuestionsIsNotPassedOverInSilence(t *testing.T) {
	notes := files{"rows.csv": "id,question,passage\n1,what hardens clay," + kiln}.open(t).Report().Notes
	expect(t, "notes", notes, []string{`The column "question" was not used. If it holds queries that their rows answer, set data.query_column to it.`})
}

func TestWorkbooks(t *testing.T) {
	folder, together := t.TempDir(), excelize.NewFile()
	for name, rows := range map[string][][]any{
		"corpus.xlsx":  {{"Tools, May"}, {}, {"ID", "Title", "Text"}, {101, "Kilns", kiln, nil, "check this"}, {}, {123456789012345, nil, loom}},
		"queries.xlsx": {{1, "what hardens clay"}, {2, "how is cloth made"}},
		"qrels.xlsx":   {{"qid", "docid", "grade"}, {1, 101, 1}, {2, 123456789012345, 2.0}},
	} {
		book := excelize.NewFile()
		sheet := strings.TrimSuffix(name, ".xlsx")
		_, err := together.NewSheet(sheet)
		for i, row := range rows {
			cell := fmt.Sprint("A", i+1)
			if err := errors.Join(err, book.SetSheetRow("Sheet1", cell, &row), together.SetSheetRow(sheet, cell, &row)); err != nil {
				t.Fatal(err)
			}
		}
		if err := book.SaveAs(filepath.Join(folder, name)); err != nil {
			t.Fatal(err)
		}
	}
	c := open(t, Source{Path: folder}, t.TempDir())
	expect(t, "documents", documents(c), []Document{{"101", "Kilns", "", kiln}, {"123456789012345", "", "", loom}})
	expect(t, "answers", answers(c), toolAnswers[:2])

	path := filepath.Join(t.TempDir(), "tools.xlsx")
	if err := together.SaveAs(path); err != nil {
		t.Fatal(err)
	}
	expect(t, "as the sheets of one", open(t, Source{Path: path}, t.TempDir()).Fingerprint(), c.Fingerprint())

	// Text files are preferred, so a workbook beside them changes nothing.
	if err := os.WriteFile(filepath.Join(folder, "corpus.csv"), []byte("id,text\n101,a\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, "unused", open(t, Source{Path: folder}, t.TempDir()).Unused(), []string{"corpus.xlsx"})
}
