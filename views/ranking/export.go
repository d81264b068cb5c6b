package ranking

import (
	"cmp"
	"io"
	"strconv"

	"ddro/eval"
	"ddro/internal/table"
	"ddro/views"
)

// RankingExports gives the answer as a table and as a TREC run.
func (l *Lookup) RankingExports() []views.Exportable {
	if len(l.Rows) == 0 {
		return nil
	}
	label, stem := "Ranking of "+table.Plain(l.Shown.System), views.FileName(l.Shown.System, l.Shown.Query)
	trec := views.Exportable{Label: label, Format: "TREC run", File: stem + ".trec", Write: func(w io.Writer) error {
		var hits []eval.Hit
		for _, r := range l.Answer.Results {
			hits = append(hits, eval.Hit{Doc: r.Doc, Score: r.Score})
		}
		return eval.Run{cmp.Or(l.Shown.ID, "1"): hits}.Write(w, l.Shown.System)
	}}
	return append(views.TableExports(label, stem, func() table.Table {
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

// TreeExports gives the beam tree as SVG.
func (l *Lookup) TreeExports() []views.Exportable {
	if l.Tree == nil {
		return nil
	}
	return []views.Exportable{{
		Label: "Beam tree of " + table.Plain(l.Shown.System), Format: "SVG", File: views.FileName("tree", l.Shown.System, l.Shown.Query) + ".svg",
		Write: func(w io.Writer) error { return l.Tree.WriteSVG(w, l.Shown.Query, l.provenance()) },
	}}
}

func (l *Lookup) provenance() string {
	if l.Tree == nil {
		return l.Shown.System
	}
	text := l.Shown.System + " at step " + strconv.Itoa(l.Shown.Step) + ", " + DescribeSearch(l.Answer.Options)
	if l.Answer.Method != "" {
		text += ", " + l.Answer.Method
	}
	return text
}
