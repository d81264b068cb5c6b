package pick

import (
	"cmp"
	"io"
	"strconv"
	"strings"
	"unicode"

	"ddro/eval"
	"ddro/internal/table"
	"ddro/views"
)

// FileName joins words into the name of a file, with nothing in it that a path or a shell would heed.
func FileName(words ...string) string {
	name := strings.Join(strings.FieldsFunc(strings.ToLower(strings.Join(words, " ")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), "-")
	return strings.TrimRight(strings.ToValidUTF8(name[:min(len(name), 60)], ""), "-")
}

// RankingOffers offers the answer as a table and as a TREC run.
func (l *Lookup) RankingOffers() []views.Offer {
	if len(l.Rows) == 0 {
		return nil
	}
	label, stem := "Ranking of "+table.Plain(l.Shown.System), FileName(l.Shown.System, l.Shown.Query)
	trec := views.Offer{Label: label, Format: "TREC run", File: stem + ".trec", Write: func(w io.Writer) error {
		var hits []eval.Hit
		for _, r := range l.Answer.Results {
			hits = append(hits, eval.Hit{Doc: r.Doc, Score: r.Score})
		}
		return eval.Run{cmp.Or(l.Shown.ID, "1"): hits}.Write(w, l.Shown.System)
	}}
	return append(views.TableOffers(label, stem, func() table.Table {
		t := table.Table{Caption: l.Shown.Query, Header: []string{"rank", "doc", "title", "docid", "score", "grade"}, Notes: []string{l.provenance() + "."}}
		for _, r := range l.Rows[:len(l.Answer.Results)] {
			grade := ""
			if l.Query.Split != "" {
				grade = strconv.Itoa(r.Grade)
			}
			t.Rows = append(t.Rows, []string{strconv.Itoa(r.Rank), r.Doc, r.Title, r.Docid, strconv.FormatFloat(r.Score, 'f', 4, 64), grade})
		}
		return t
	}), trec)
}

// TreeOffers offers the beam tree as SVG.
func (l *Lookup) TreeOffers() []views.Offer {
	if l.Tree == nil {
		return nil
	}
	return []views.Offer{{
		Label: "Beam tree of " + table.Plain(l.Shown.System), Format: "SVG", File: FileName("tree", l.Shown.System, l.Shown.Query) + ".svg",
		Write: func(w io.Writer) error { return l.Tree.WriteSVG(w, l.Shown.Query, l.provenance()) },
	}}
}

func (l *Lookup) provenance() string {
	if l.Tree == nil {
		return l.Shown.System
	}
	return l.Shown.System + " at step " + strconv.Itoa(l.Shown.Step) + ", " + Settings(l.Answer.Options)
}

// DocumentOffers offers a document's text, its id and its docid, which may be empty.
func (c *Collection) DocumentOffers(doc int, docid string) []views.Offer {
	offers := []views.Offer{views.TextOffer("Document's text", c.Document(doc).Text), views.TextOffer("Document's id", c.ID(doc))}
	if docid != "" {
		offers = append(offers, views.TextOffer("Docid", docid))
	}
	return offers
}

// FocusedFirst lists some boxes' offers in order, but for those of the focused one, which lead.
func FocusedFirst(offers map[string][]views.Offer, focused string, boxes ...string) []views.Offer {
	all := offers[focused]
	for _, box := range boxes {
		if box != focused {
			all = append(all, offers[box]...)
		}
	}
	return all
}
