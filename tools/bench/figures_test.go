package main

import "testing"

func TestOursIsComparedWithTheFastestPeerAsPreciseOnTheQueriesThatBothAsked(t *testing.T) {
	m := measurement{row: row{work: workQuery, target: 3}, results: map[side]result{}}
	add := func(s side, queries int, seconds ...float64) {
		m.sides, m.results[s] = append(m.sides, s), result{Seconds: seconds, Rankings: make([][]hit, queries)}
	}
	add(side{ours, fp32}, 2, 1, 3, 50, 3, 1, 3) // three turns at each query, one of them disturbed
	add(side{ours, bf16}, 2, 1, 1)
	add(side{transformers, fp32}, 1, 7) // sooner than ONNX Runtime's mean, but on the easy query alone
	add(side{transformers, bf16}, 1, 2)
	add(side{onnxRuntime, fp32}, 2, 4, 12)
	got := m.figures([]limit{{Precision: fp32, GFLOPs: []float64{1}}, {Precision: bf16, GFLOPs: []float64{1}}})
	if f := got[0]; f.Peer != "onnxruntime-fp32" || f.Ratio != 4 || !f.Met {
		t.Errorf("in fp32: %+v", f)
	}
	if f := got[1]; f.Peer != "transformers-bf16" || f.Ratio != 2 || f.Met {
		t.Errorf("in bf16: %+v", f)
	}
}
