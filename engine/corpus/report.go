package corpus

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const (
	maxExamples = 3
	maxShown    = 10  // files of one role and format, a line each
	maxListed   = 100 // unused files
)

// Report says what was found in a collection's files.
type Report struct {
	Files     []File      `json:"files"`
	Documents int         `json:"documents"`
	Titles    int         `json:"titles"` // documents that have one
	URLs      int         `json:"urls"`
	Splits    []SplitSize `json:"splits"`
	Pseudo    bool        `json:"pseudo"`                           // there are no real queries at all
	Notes     []string    `json:"notes,omitempty"`                  // choices that were made for the user
	Negatives int         `json:"queries_with_negatives,omitempty"` // training queries for which the files give negatives
	Unused    []string    `json:"unused_files,omitempty"`           // see Corpus.Unused, with which the caller may fill it

	DuplicateDocumentIDs Finding `json:"duplicate_document_ids"`
	DuplicateDocuments   Finding `json:"duplicate_documents"`
	EmptyDocuments       Finding `json:"empty_documents"`
	TextlessDocuments    Finding `json:"textless_documents"`
	DuplicateQueryIDs    Finding `json:"duplicate_query_ids"`
	RespeltIDs           Finding `json:"respelt_ids"`
	MissingDocuments     Finding `json:"missing_documents"`
	MissingQueries       Finding `json:"missing_queries"`
	UnjudgedQueries      Finding `json:"unjudged_queries"`
	UnanswerableQueries  Finding `json:"unanswerable_queries"`
	SharedQueries        Finding `json:"queries_in_two_splits"`
}

// File is a file or folder that was read as "documents", "queries" or "qrels".
type File struct {
	Role   string `json:"role"`
	Path   string `json:"path"`
	Format string `json:"format,omitempty"`
}

// SplitSize counts a split's queries, and their judgments of documents in the corpus.
type SplitSize struct {
	Name      string `json:"name"`
	Queries   int    `json:"queries"`
	Judgments int    `json:"judgments"`
	Pseudo    bool   `json:"pseudo,omitempty"` // its queries were sampled from the text
}

// Finding counts the cases of one flaw in the data and describes the first few.
type Finding struct {
	Count    int      `json:"count"`
	Examples []string `json:"examples,omitempty"`
}

func (f *Finding) add(format string, values ...any) {
	f.Count++
	if f.Count <= maxExamples {
		f.Examples = append(f.Examples, fmt.Sprintf(format, values...))
	}
}

func (r *Report) note(format string, values ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, values...))
}

var printer = message.NewPrinter(language.BritishEnglish)

func sentence(format string, values ...any) string {
	return strings.Map(printable, printer.Sprintf(format, values...))
}

// Lines returns the report in plain words, free of control characters.
func (r Report) Lines() []string {
	var lines []string
	say := func(format string, values ...any) { lines = append(lines, sentence(format, values...)) }
	for i := 0; i < len(r.Files); {
		file, alike := r.Files[i], 1
		for i+alike < len(r.Files) && r.Files[i+alike].Role == file.Role && r.Files[i+alike].Format == file.Format {
			alike++
		}
		if alike <= maxShown {
			alike = 1
		} else {
			file.Path += printer.Sprintf(" and %d more files", alike-1)
		}
		if file.Format == "" {
			say("Read %s from %s.", file.Role, file.Path)
		} else {
			say("Read %s from %s (%s).", file.Role, file.Path, file.Format)
		}
		i += alike
	}
	if len(r.Unused) > maxListed {
		say("Not used: %s, and %d more that --json lists.", strings.Join(r.Unused[:maxListed], ", "), len(r.Unused)-maxListed)
	} else if len(r.Unused) > 0 {
		say("Not used: %s.", strings.Join(r.Unused, ", "))
	}
	say("Documents: %d (%d with a title, %d with a URL).", r.Documents, r.Titles, r.URLs)
	for _, s := range r.Splits {
		say("Queries in %s: %d (judgments: %d).", s.Name, s.Queries, s.Judgments)
	}
	if r.Negatives > 0 {
		say("Training queries that come with negatives: %d.", r.Negatives)
	}
	if r.Pseudo {
		say("There are no queries, so dev and test are pseudo-queries sampled from the text. Their metrics overstate quality on real questions.")
	}
	for _, note := range r.Notes {
		say("%s", note)
	}
	for _, flaw := range r.flaws() {
		lines = append(lines, flaw.line())
	}
	return lines
}

// Warnings returns those of the Lines that say that documents or judgments were lost, and so bear on every metric.
func (r Report) Warnings() (lines []string) {
	for _, flaw := range r.flaws() {
		if flaw.loses {
			lines = append(lines, flaw.line())
		}
	}
	return lines
}

type flaw struct {
	Finding
	loses bool
	words string
}

func (r Report) flaws() []flaw {
	return slices.DeleteFunc([]flaw{
		{r.DuplicateDocumentIDs, true, "Documents left out because an earlier one has their id"},
		{r.DuplicateDocuments, false, "Documents with another's title and text, all kept"},
		{r.EmptyDocuments, false, "Documents with neither title nor text, all kept"},
		{r.TextlessDocuments, false, "Documents with a title but no text, all kept"},
		{r.DuplicateQueryIDs, true, "Queries left out because an earlier one has their id"},
		{r.RespeltIDs, false, "Ids in the qrels read in another spelling"},
		{r.MissingDocuments, true, "Judgments of documents that are not in the corpus, counted as missed"},
		{r.MissingQueries, true, "Judged queries left out because they have no text"},
		{r.UnjudgedQueries, false, "Queries left out because they have no judgments"},
		{r.UnanswerableQueries, false, "Training queries left out because the corpus has nothing relevant to them"},
		{r.SharedQueries, false, "Queries whose wording a later split has too, none of which is trained on"},
	}, func(f flaw) bool { return f.Count == 0 })
}

func (f flaw) line() string {
	examples := strings.Join(f.Examples, "; ")
	if f.Count > len(f.Examples) {
		examples += "; …"
	}
	return sentence("%s: %d (%s).", f.words, f.Count, examples)
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return unicode.ReplacementChar
	}
	return r
}
