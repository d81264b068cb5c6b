package compare

import (
	"cmp"
	"fmt"
	"strings"

	"ddro/internal/table"
	"ddro/views"
	"ddro/views/layout"
	"ddro/views/systems"
	"ddro/views/theme"
)

const (
	systemsBox = "systems"
	notesBox   = "notes"
	queriesBox = "queries"
	slicesBox  = "slices"
	causesBox  = "causes"
	gainsBox   = "gains"
)

func (p *Pane) showSplit() views.Intent {
	p.single, p.Focused = false, queriesBox
	return views.Batch{p.sides[baseline].Cancel(), p.sides[system].Cancel(), p.refresh()}
}

// splitLayout puts every system's metrics and the verdicts above the queries and their slices.
func (p *Pane) splitLayout(w, h int) layout.Node {
	s := p.study
	if s == nil {
		return layout.Leaf(layout.Box{ID: queriesBox, Title: "Compare", Right: p.versus(), Draw: p.drawNoStudy})
	}
	metrics := layout.Leaf(layout.Box{ID: systemsBox, Title: "Systems", Right: p.conditions(), Draw: p.drawSystems}).
		Sized(2 + min(len(s.report.Systems), max(h/5, 2)))
	if len(s.report.Systems) > metrics.Size-2 {
		metrics.Title += " " + p.cursors[systemsBox].Position(len(s.report.Systems))
	}
	notes := layout.Leaf(layout.Box{ID: notesBox, Title: "Verdict", Draw: func(w, h int) []string { return p.notes.Lines(p.noteLines(w), h) }})
	lines := len(p.noteLines(w - 4))
	notes.Size = min(lines, max(h/7, 1))
	if lines > notes.Size+p.notes.Top {
		notes.Right = fmt.Sprintf("%d more below", lines-notes.Size-p.notes.Top)
	}
	side := []layout.Node{
		layout.Leaf(layout.Box{ID: slicesBox, Title: "Slices", Size: 4, Draw: p.drawSlices}),
		layout.Leaf(layout.Box{ID: causesBox, Title: "Causes of misses", Draw: p.drawCauses}),
	}
	if h >= 34 {
		side[0].Size = 1 + min(len(s.slices), h/5)
		side[0].Right, side[1].Size = "seen: the answer had training queries", 1+min(max(len(s.causes), 5), h/5)
		side = append(side, layout.Leaf(layout.Box{ID: gainsBox, Title: "Gain and loss", Right: s.metric + ", query by query", Draw: p.drawGains}))
	}
	if len(s.causes) > 0 {
		side[1].Title = "Causes " + p.cursors[causesBox].Position(len(s.causes))
	}
	if len(s.slices) >= side[0].Size {
		side[0].Title += " " + p.cursors[slicesBox].Position(len(s.slices))
	}
	return layout.Rows(metrics, notes, layout.Columns(p.queriesBox(), layout.Rows(side...).Sized(min(max(w*3/8, 30), 72))))
}

func (p *Pane) versus() string {
	if !p.world.Open {
		return ""
	}
	pair := p.pair()
	return systems.Tag(p.world, pair[system].System) + theme.Dim.Paint(" against ") + systems.Tag(p.world, pair[baseline].System)
}

func (p *Pane) conditions() string {
	r := p.study.report
	noun := " queries"
	if r.Pseudo {
		noun = " pseudo-queries"
	}
	text := p.versus() + theme.Dim.Paint(" · "+r.Split+" · "+layout.Count(p.study.sides[system].Queries)+noun)
	if j := p.scoring; j.busy && j.progress.Total > 0 {
		return text + theme.Warn.Paint(fmt.Sprintf(" · scoring %s, %d%%", j.asked.Split, 100*j.progress.Done/j.progress.Total))
	}
	if settings := p.study.sides[system].Settings; settings != "" {
		text += theme.Dim.Paint(" · " + table.Plain(settings))
	}
	return text
}

func (p *Pane) drawNoStudy(w, h int) []string {
	if p.loadErr != nil {
		return layout.Failed(w, h, p.loadErr, "Mend the collection, and start ddro again.")
	}
	j := p.scoring
	for _, c := range p.pair() {
		if !c.Saved && p.world.Open {
			return systems.NotReady(w, h, p.world, c.System)
		}
		if err := cmp.Or(j.err, p.scores.Failed[c.System]); err != nil && !j.busy {
			return layout.Failed(w, h, err, "`r` and `b` pick other systems, `s` the other split; `R` tries again.")
		}
	}
	if j.cancelled {
		return layout.Empty(w, h, "Scoring was cancelled.", "`R` takes it up again; `/` compares one query.")
	}
	return layout.Loading(w, h, cmp.Or(j.progress.Task, "Reading the rankings"), j.progress.Done, j.progress.Total, "`x` cancels; `/` compares one query meanwhile.")
}

// noteLines gives the verdicts, and then whatever a reader must know to believe them.
func (p *Pane) noteLines(w int) []string {
	var lines []string
	add := func(sign theme.Ink, style theme.Style, text string) {
		for i, line := range layout.Wrap(table.Plain(text), w-2) {
			if i > 0 {
				sign.Marker = " "
			}
			lines = append(lines, sign.Mark()+" "+style.Paint(line))
		}
	}
	s, warning := p.study, theme.Ink{Style: theme.Warn, Marker: "!"}
	for i, c := range s.verdicts {
		style := theme.Text
		if i == 0 {
			style = theme.Bold
		}
		add(signOf(c), style, strings.Replace(c.Verdict(), " after Holm's correction", " (Holm)", 1))
	}
	if a, b := s.sides[baseline], s.sides[system]; a.Settings != b.Settings && a.Settings != "" && b.Settings != "" {
		add(warning, theme.Warn, fmt.Sprintf("Search settings differ: %s (%s); %s (%s).", a.Settings, a.Name, b.Settings, b.Name))
	}
	for _, side := range s.sides {
		if parent, ok := p.parent(side.Name); ok && side.Step != nil && *side.Step == 0 {
			add(warning, theme.Warn, fmt.Sprintf("The best checkpoint of %s is step 0, which is %s itself.", side.Name, parent.Label))
		}
		if side.Absent > 0 {
			add(warning, theme.Warn, fmt.Sprintf("%s has no ranking for %s of the queries, which score 0.", side.Name, layout.Count(side.Absent)))
		}
	}
	for _, note := range s.report.Notes {
		add(warning, theme.Dim, note)
	}
	if p.scores.LabelsNote != "" {
		add(warning, theme.Warn, p.scores.LabelsNote)
	}
	if p.world.Caveat != "" {
		add(warning, theme.Dim, p.world.Caveat)
	}
	for _, c := range p.scoring.asked.Systems {
		if err := p.scores.Failed[c.System]; err != nil {
			add(warning, theme.Dim, c.System+" is left out: "+err.Error())
		}
	}
	return append(lines, theme.Dim.Paint(layout.Cut("  p is from a two-sided paired t-test, with Holm's correction for all the systems.", w)))
}
