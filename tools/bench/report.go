package main

import (
	"fmt"
	"io"
	"slices"

	"ddro/internal/table"
)

// A figure is one entry of bench.json.
type figure struct {
	Name         string  `json:"name"`
	Ratio        float64 `json:"ratio"`
	Target       float64 `json:"target"`
	GroupedRatio float64 `json:"grouped_ratio,omitempty"`
	OursSeconds  float64 `json:"ours_seconds"` // a query, example or pair
	PeerSeconds  float64 `json:"peer_seconds"`
	OursMB       float64 `json:"ours_peak_mb"`
	PeerMB       float64 `json:"peer_peak_mb"`
	GFLOPs       float64 `json:"gflops"`
	Agrees       *bool   `json:"agrees,omitempty"`
	Evidence     string  `json:"evidence"`
}

func (m measurement) figure() figure {
	ours, peer := median(m.ours.Seconds), median(m.peer.Seconds)
	f := figure{
		Name: m.name, Ratio: peer / ours, Target: m.target, GroupedRatio: median(m.peer.Grouped) / ours,
		OursSeconds: ours, PeerSeconds: peer, OursMB: m.ours.PeakMB, PeerMB: m.peer.PeakMB,
		GFLOPs: m.ours.Cost.FLOPs / ours / 1e9, Evidence: m.agreement.evidence,
	}
	if m.agreement.checked {
		f.Agrees = &m.agreement.holds
	}
	return f
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func (b *bench) report(w io.Writer, measurements []measurement, limits []limit) error {
	for _, t := range []table.Table{b.speeds(measurements), agreements(measurements), limitTable(limits), shares(measurements, limits)} {
		if err := t.Write(w, b.format); err != nil {
			return err
		}
		fmt.Fprintln(w)
	}
	return nil
}

func (b *bench) speeds(measurements []measurement) table.Table {
	t := table.Table{
		Caption: "Medians, with the number of queries or steps timed",
		Header:  []string{"row", "ours", "peer", "ratio", "target", "met", "grouped peer", "ratio", "ours MB", "peer MB"},
		Notes:   b.method(measurements),
	}
	for _, m := range measurements {
		f, name, met := m.figure(), m.name, "no"
		if m.saved {
			name += " *"
		}
		if f.Ratio >= f.Target {
			met = "yes"
		} else if f.Ratio == 0 {
			met = ""
		}
		t.Rows = append(t.Rows, []string{
			name, b.spell(m, m.ours.Seconds), b.spell(m, m.peer.Seconds), number("%.1f", f.Ratio), number("%.0f", f.Target), met,
			b.spell(m, m.peer.Grouped), number("%.1f", f.GroupedRatio), number("%.0f", f.OursMB), number("%.0f", f.PeerMB),
		})
		if m.peer.BestBatch > 0 {
			t.Notes = append(t.Notes, fmt.Sprintf("%s: seconds for %d queries. The peer's are extrapolated from %d at batch %d, the best of %v.",
				m.name, b.queries, len(m.peer.Seconds)*m.peer.BestBatch, m.peer.BestBatch, m.peer.Tried))
		}
	}
	return t
}

func (b *bench) spell(m measurement, seconds []float64) string {
	switch {
	case len(seconds) == 0:
		return ""
	case m.work == workEvaluate:
		return fmt.Sprintf("%.1f s", median(seconds)*float64(b.queries))
	case m.trains():
		return fmt.Sprintf("%.1f/s (%d)", 1/median(seconds), len(seconds))
	}
	return fmt.Sprintf("%.1f ms (%d)", 1000*median(seconds), len(seconds))
}

// number leaves a zero blank.
func number(format string, value float64) string {
	if value == 0 {
		return ""
	}
	return fmt.Sprintf(format, value)
}

func agreements(measurements []measurement) table.Table {
	t := table.Table{Caption: "Agreement, ours against the peer", Header: []string{"row", "agrees", "evidence"}}
	for _, m := range measurements {
		verdict := ""
		if m.agreement.holds {
			verdict = "yes"
		} else if m.agreement.checked {
			verdict = "NO"
		}
		t.Rows = append(t.Rows, []string{m.name, verdict, m.agreement.evidence})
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
		cells, bytes := []string{l.Precision}, map[string]float64{"fp32": 4, "bf16": 2}[l.Precision]
		for i, rate := range l.GFLOPs {
			cells = append(cells, fmt.Sprintf("%.0f (%.0f)", rate, l.Libtorch[i]))
		}
		t.Rows = append(t.Rows, append(cells, fmt.Sprintf("%.0f", l.weightsASecond()*bytes/1e9)))
	}
	return t
}

func shares(measurements []measurement, limits []limit) table.Table {
	t := table.Table{
		Caption: "How near ours comes to it",
		Header:  []string{"row", "precision", "GFLOP each", "GFLOP/s", "of the limit", "of the bandwidth"},
		Notes: []string{
			"Only products with weights are counted, each token and trie node once. The limit is the best rate above.",
			"The last column is the share of the time that reading the weights, once a pass, would take at the one-row rate.",
		},
	}
	for _, m := range measurements {
		f, l := m.figure(), limits[0]
		if m.scoring == "trie" {
			l = limits[len(limits)-1]
		}
		t.Rows = append(t.Rows, []string{
			m.name, l.Precision, fmt.Sprintf("%.2f", m.ours.Cost.FLOPs/1e9), fmt.Sprintf("%.0f", f.GFLOPs),
			number("%.0f%%", 100*f.GFLOPs/slices.Max(l.GFLOPs)), number("%.0f%%", 100*m.ours.Cost.Weights/l.weightsASecond()/f.OursSeconds),
		})
	}
	return t
}
