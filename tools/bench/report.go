package main

import (
	"fmt"
	"io"
	"slices"

	"ddro/internal/table"
)

func (b *bench) report(w io.Writer, measurements []measurement, figures []figure, limits []limit) error {
	for _, t := range []table.Table{b.times(measurements), ratios(figures), agreements(measurements), limitTable(limits)} {
		if err := t.Write(w, b.format); err != nil {
			return err
		}
		fmt.Fprintln(w)
	}
	return nil
}

func (b *bench) times(measurements []measurement) table.Table {
	t := table.Table{Caption: "Times, with the number of queries or steps", Header: []string{"row"}, Notes: b.method(measurements)}
	sides := b.sides(row{work: workQuery})
	for _, s := range sides {
		t.Header = append(t.Header, s.String())
	}
	for _, m := range measurements {
		cells := []string{m.name}
		for _, s := range sides {
			cells = append(cells, m.spell(s))
			if quality, ranked := m.quality[s]; ranked && m.work == workEvaluate {
				t.Notes = append(t.Notes, fmt.Sprintf("%s, %s: MRR@10 is %.4f.", m.name, s, quality))
			}
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

func (m measurement) spell(s side) string {
	r, done := m.results[s]
	switch {
	case !done:
		return ""
	case m.trains():
		return fmt.Sprintf("%.1f/s (%d)", 1/m.seconds(s, 0), len(r.Seconds))
	case r.BestBatch > 0:
		return fmt.Sprintf("%.1f ms (%d, by %d)", 1000*m.seconds(s, len(r.Rankings)), len(r.Rankings), r.BestBatch)
	}
	return fmt.Sprintf("%.1f ms (%d)", 1000*m.seconds(s, len(r.Rankings)), len(r.Rankings))
}

func ratios(figures []figure) table.Table {
	t := table.Table{
		Caption: "Ours against the fastest peer that is at least as precise",
		Header:  []string{"row", "precision", "peer", "ratio", "target", "met", "GFLOP each", "MB read", "of the limit", "ratio there", "ours MB", "peer MB"},
		Notes: []string{
			"A ratio is over the queries that both asked. No peer has the trie loss, so those rows stand beside its vocabulary loss, which is other work.",
			"GFLOP counts products with weights, each token and trie node once, and MB read is those weights, once a pass.",
			"The limit is the longer of the times that they would take at the rates below.",
		},
	}
	for _, f := range figures {
		met := ""
		if f.Target > 0 && f.Peer != "" {
			met = verdict(f.Met)
		}
		t.Rows = append(t.Rows, []string{
			f.Name, f.Precision, f.Peer, number("%.2f", f.Ratio), number("%g", f.Target), met, number("%.2f", f.Work), number("%.0f", f.ReadMB),
			number("%.0f%%", 100*f.OfLimit), number("%.1f", f.Ratio/f.OfLimit), number("%.0f", f.OursMB), number("%.0f", f.PeerMB),
		})
	}
	return t
}

func verdict(yes bool) string {
	if yes {
		return "yes"
	}
	return "NO"
}

// number leaves a zero blank.
func number(format string, value float64) string {
	if value == 0 {
		return ""
	}
	return fmt.Sprintf(format, value)
}

func agreements(measurements []measurement) table.Table {
	t := table.Table{
		Caption: fmt.Sprintf("Agreement in fp32, ours against the peers, with scores within %g", scoreTolerance),
		Header:  []string{"row", "agrees", "evidence"},
	}
	for _, m := range measurements {
		if m.agreement != nil {
			t.Rows = append(t.Rows, []string{m.name, verdict(m.agreement.holds()), m.agreement.String()})
		}
	}
	return t
}

func limitTable(limits []limit) table.Table {
	t := table.Table{
		Caption: fmt.Sprintf("The matrix-product limit: GFLOP/s by rows, through %d matrices of %d×%d in turn", limitMatrices, limitIn, limitOut),
		Header:  []string{"precision"},
		Notes:   []string{"Each is the better of our product and libtorch's, which is in brackets."},
	}
	for _, n := range limitRows {
		t.Header = append(t.Header, fmt.Sprint(n))
	}
	t.Header = append(t.Header, "GB/s at one row")
	for _, l := range limits {
		cells := []string{l.Precision}
		for i, rate := range l.GFLOPs {
			cells = append(cells, fmt.Sprintf("%.0f", rate)+number(" (%.0f)", l.Libtorch[i]))
		}
		t.Rows = append(t.Rows, slices.Concat(cells, []string{fmt.Sprintf("%.0f", l.weightsASecond()*widths[l.Precision]/1e9)}))
	}
	return t
}
