package views

import (
	"io"
	"strings"
	"unicode"

	"ddro/internal/table"
)

// Exportable is something that y can copy and ctrl+s can export.
type Exportable struct {
	Label  string // what it is: "Trials"
	Format string // "Markdown", "SVG", "TREC run"
	File   string // the name to export it under, "trials.md"; with none it can only be copied
	// Write is called on the update loop, so it may read the pane.
	Write func(w io.Writer) error
}

// TableExports gives a table as Markdown, CSV and LaTeX, in files named stem.md and so on.
func TableExports(label, stem string, build func() table.Table) []Exportable {
	as := func(name, format, extension string) Exportable {
		return Exportable{label, name, stem + extension, func(w io.Writer) error { return build().Write(w, format) }}
	}
	return []Exportable{as("Markdown", "markdown", ".md"), as("CSV", "csv", ".csv"), as("LaTeX", "latex", ".tex")}
}

// TextExport gives a short text, such as a docid, for copying.
func TextExport(label, text string) Exportable {
	return Exportable{Label: label, Format: "text", Write: func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}}
}

// FileName joins words into the name of a file, with nothing in it that a path or a shell would heed.
func FileName(words ...string) string {
	name := strings.Join(strings.FieldsFunc(strings.ToLower(strings.Join(words, " ")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), "-")
	return strings.TrimRight(strings.ToValidUTF8(name[:min(len(name), 60)], ""), "-")
}

// FocusedFirst lists some boxes' exports in order, but for those of the focused one, which lead.
func FocusedFirst(exports map[string][]Exportable, focused string, boxes ...string) []Exportable {
	all := exports[focused]
	for _, box := range boxes {
		if box != focused {
			all = append(all, exports[box]...)
		}
	}
	return all
}
