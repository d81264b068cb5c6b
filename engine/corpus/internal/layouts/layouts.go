// Package layouts reads documents and queries from the kinds of file in which collections are
// published. To add a kind, write its two functions in a file of its own, and add a line to known.
package layouts

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"ddro/internal/tabular"
)

// known lists the layouts in the order in which they are tried. Any other file is a plain table.
var known = []Layout{
	{Markup: true, matches: isTRECDocuments, read: readTRECDocuments},
	{Markup: true, matches: isTRECTopics, read: readTRECTopics},
	{Markup: true, matches: isSMART, read: readSMART},
	{Judged: true, matches: isSQuAD, read: readSQuAD},
	{Judged: true, matches: isDSI, read: readDSI},
	{Judged: true, matches: isGenRet, read: readGenRet},
	{Judged: true, matches: isMARCO, read: readMARCO},
	{Judged: true, matches: isTevatron, read: readTevatron},
	{Judged: true, matches: isPairs, read: readPairs},
}

// Table is the layout of a file with a document or a query in each row.
var Table = Layout{read: readTable}

// Layout is a kind of file.
type Layout struct {
	Markup bool // it is told by its first lines, whatever its name
	Judged bool // it holds queries with their judgments, and perhaps the documents too

	matches func(sample) bool
	read    func(*reading) error
}

// Document is a document, and the line at which it stands. Its ID is empty if the file has no ids.
type Document struct {
	ID, Title, URL, Text string
	Line                 int
}

// Query is a query, and the line at which it stands. Its ID is empty if the file has no ids.
type Query struct {
	ID, Text  string
	Line      int
	Grades    map[string]int // by document id; nil unless the layout is Judged
	Negatives []string       // document ids, the hardest first
}

// Options are the user's settings.
type Options struct {
	Encoding    string
	Columns     Columns
	VerbatimIDs bool // keep the ".0" of ids that a data frame wrote as floats
}

// Columns names a table's columns, by their headings or by numbers from 1. Empty ones are found by their usual names.
type Columns struct{ ID, Title, URL, Text, Query string }

// Found says how a file was read.
type Found struct {
	Form   string   // such as "TSV; fields: id, text"
	Unused []string // a table's other columns
	// MayBeIDs are those columns, if the ids that were given are only the rows' numbers.
	MayBeIDs []string
}

// Of returns a file's layout. A file that cannot be read is a plain table, which will say why.
func Of(path string, options Options) Layout {
	s := newSample(path, options)
	for _, layout := range known {
		if layout.matches(s) {
			return layout
		}
	}
	return Table
}

// ReadDocuments calls each for every document of the file. A Judged layout may give one many times.
func (l Layout) ReadDocuments(path string, options Options, each func(Document) error) (Found, error) {
	return l.run(&reading{path: path, Options: options, onDocument: each})
}

// ReadQueries calls each for every query of the file. A Judged layout may give one several times.
func (l Layout) ReadQueries(path string, options Options, each func(Query) error) (Found, error) {
	return l.run(&reading{path: path, Options: options, onQuery: each})
}

func (l Layout) run(r *reading) (Found, error) {
	if err := l.read(r); err != nil {
		return Found{}, err
	}
	if r.count == 0 && !l.Judged {
		return Found{}, fmt.Errorf("%s: holds no %s; check that it is the right file", r.path, r.schema().noun)
	}
	return r.Found, nil
}

// A reading is one pass over a file, for either its documents or its queries.
type reading struct {
	Options
	Found
	path       string
	onDocument func(Document) error
	onQuery    func(Query) error
	count      int
}

func (r *reading) document(d Document) error {
	if r.onDocument == nil {
		return nil
	}
	r.count++
	return r.onDocument(d)
}

func (r *reading) query(q Query) error {
	if r.onQuery == nil {
		return nil
	}
	r.count++
	return r.onQuery(q)
}

// either passes on a record of a layout that serves for documents and for queries.
func (r *reading) either(d Document) error {
	if r.onDocument != nil {
		return r.document(d)
	}
	return r.query(Query{ID: d.ID, Text: cmp.Or(d.Text, d.Title), Line: d.Line})
}

// rows reads a file whose columns have names, and describes it by its layout's name.
func (r *reading) rows(name string, format tabular.Format, each func(tabular.Row) error) error {
	format.Encoding, format.IsRecord = r.Encoding, r.isRecord
	if format.Start == nil {
		format.Start = func([]tabular.Row) (int, bool, error) { return 0, false, errors.New("its columns have no known names") }
	}
	form, err := tabular.Read(r.path, format, each)
	r.Form = name + ", as " + form
	return err
}

// isRecord tells a document or a query from an object that holds many, and perhaps a description of them.
func (r *reading) isRecord(row tabular.Row) bool {
	text := column(row.Names, r.Columns.Text, documentSchema.text)
	if row.Names != nil && row.Cell(text) != "" && (r.Columns.Text != "" || tabular.PlainName(row.Names[text]) != "description") {
		return true
	}
	return row.Get(documentSchema.id...) != "" || row.Get(querySchema.id...) != "" || row.Cell(column(row.Names, r.Columns.Query, questionNames)) != ""
}

// idOfText gives an id to a text that has none. It is the same in every file and whatever the order of the rows.
func idOfText(prefix string, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return prefix + hex.EncodeToString(sum[:7])
}
