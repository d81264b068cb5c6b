package views

import (
	"io"

	"ddro/internal/table"
)

// Offer is something that y can copy and ctrl+s can export.
type Offer struct {
	Label  string // what it is: "Trials"
	Format string // "Markdown", "SVG", "TREC run"
	File   string // the name to export it under, "trials.md"; with none it can only be copied
	// Write is called on the update loop, so it may read the pane.
	Write func(w io.Writer) error
}

// TableOffers offers a table as Markdown, CSV and LaTeX, in files named stem.md and so on.
func TableOffers(label, stem string, build func() table.Table) []Offer {
	offer := func(name, format, extension string) Offer {
		return Offer{label, name, stem + extension, func(w io.Writer) error { return build().Write(w, format) }}
	}
	return []Offer{offer("Markdown", "markdown", ".md"), offer("CSV", "csv", ".csv"), offer("LaTeX", "latex", ".tex")}
}

// TextOffer offers a short text, such as a docid, for copying.
func TextOffer(label, text string) Offer {
	return Offer{Label: label, Format: "text", Write: func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}}
}
