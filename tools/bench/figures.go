package main

import "slices"

// A figure is ours at one precision beside the fastest peer that is at least as precise. It is an entry of bench.json.
type figure struct {
	Name        string  `json:"name"`
	Precision   string  `json:"precision"`
	Peer        string  `json:"peer"`
	Ratio       float64 `json:"ratio"`
	Target      float64 `json:"target"`
	OursSeconds float64 `json:"ours_seconds"` // a query, example or pair
	PeerSeconds float64 `json:"peer_seconds"`
	OursMB      float64 `json:"ours_peak_mb"`
	PeerMB      float64 `json:"peer_peak_mb"`
	GFLOPs      float64 `json:"gflops"`
	Work        float64 `json:"gflop_each"`
	ReadMB      float64 `json:"weights_read_mb"`
	OfLimit     float64 `json:"of_limit"`
	Met         bool    `json:"met"`
	Agrees      *bool   `json:"agrees,omitempty"`
	Evidence    string  `json:"evidence"`
}

// SFT meets its target at this share of the limit too.
const nearEnough = 0.9

func (m measurement) figures(limits []limit) (all []figure) {
	for _, l := range limits {
		own := side{ours, l.Precision}
		r, done := m.results[own]
		if !done {
			continue
		}
		f := figure{
			Name: m.name, Precision: l.Precision, Target: m.target, OursSeconds: m.seconds(own, len(r.Rankings)), OursMB: r.PeakMB,
			Work: r.Cost.FLOPs / 1e9, ReadMB: r.Cost.Weights * widths[l.Precision] / 1e6,
		}
		f.GFLOPs, f.OfLimit = f.Work/f.OursSeconds, l.seconds(r.Cost)/f.OursSeconds
		for _, peer := range m.sides {
			if peer.Engine == ours || widths[peer.Precision] < widths[l.Precision] {
				continue
			}
			shared := len(m.results[peer].Rankings)
			if ratio := m.seconds(peer, shared) / m.seconds(own, shared); f.Peer == "" || ratio < f.Ratio {
				f.Peer, f.Ratio, f.PeerSeconds, f.PeerMB = peer.String(), ratio, m.seconds(peer, shared), m.results[peer].PeakMB
			}
		}
		f.Met = f.Ratio >= f.Target || m.work == workSFT && f.OfLimit >= nearEnough
		if m.agreement != nil {
			f.Agrees, f.Evidence = new(m.agreement.holds()), m.agreement.String()
		}
		all = append(all, f)
	}
	return all
}

// seconds is a side's time for an example or a pair, in its median step. For a search it is the mean over
// the first n queries, each at the median of its turns.
func (m measurement) seconds(s side, n int) (mean float64) {
	r := m.results[s]
	if m.trains() {
		return median(r.Seconds)
	}
	for query := range n {
		var turns []float64
		for i := query; i < len(r.Seconds); i += len(r.Rankings) {
			turns = append(turns, r.Seconds[i])
		}
		mean += median(turns) / float64(n)
	}
	return mean
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}
