package objective

import "ddro/engine/tensor"

// pairwise is DDRO's loss, with a term for each negative:
//
//	−log σ( β·(r(d⁺) − r(d⁻)) )
func pairwise(l Lists, beta float64) *tensor.Tensor {
	rewards := l.rewards(beta)
	margins := rewards.Narrow(1, 0, 1).Sub(rewards)
	notNegative := l.where(true, func(grades []int, i int) bool { return grades[i] >= grades[0] })
	return margins.LogSigmoid().Fill(notNegative, 0).Total().Scale(-1)
}
