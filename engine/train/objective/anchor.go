package objective

import "ddro/engine/tensor"

// Anchor is RPO's term, summed over the lists: −m⁺, with m⁺ the mean log-probability of the relevant
// docid's tokens. Any objective can be met by lowering both docids; this term resists that.
func Anchor(l Lists) *tensor.Tensor {
	shares := make([]float32, len(l.Lengths))
	for i, length := range l.Lengths {
		shares[i] = -1 / float32(length)
	}
	return l.Policy.Narrow(1, 0, 1).Mul(l.Policy.Device().Floats(shares, len(shares), 1)).Total()
}
