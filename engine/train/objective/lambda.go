package objective

import (
	"math"

	"ddro/engine/tensor"
)

// lambda is LiPO-λ's loss, with a term for each list:
//
//	Σ over gᵢ > gⱼ of Δᵢⱼ · log(1 + exp(−β·(rᵢ − rⱼ)))
//	Δᵢⱼ = (gᵢ − gⱼ) · |1/log₂(1 + rankᵢ) − 1/log₂(1 + rankⱼ)|
//
// Δ is the change in DCG from swapping the two in the policy's own ranking of the list. A document's
// gain is its grade, as in the nDCG that we report.
func lambda(l Lists, beta float64) *tensor.Tensor {
	device, lists, n := l.Policy.Device(), len(l.Grades), l.Policy.Shape()[1]
	gains, earlier := make([]float32, lists*n*n), make([]bool, n*n)
	for list, grades := range l.Grades {
		for i, better := range grades {
			for j, other := range grades {
				gains[(list*n+i)*n+j] = float32(max(0, better-other))
			}
		}
	}
	for i := range earlier {
		earlier[i] = i%n < i/n
	}
	// down and across broadcast [lists, n] to [lists, i, j].
	down := func(x *tensor.Tensor) *tensor.Tensor { return x.Reshape(lists, n, 1) }
	across := func(x *tensor.Tensor) *tensor.Tensor { return x.Reshape(lists, 1, n) }

	scores := l.Policy.Detach().Fill(l.where(true, func([]int, int) bool { return false }), math.Inf(-1))
	tiedAhead := across(scores).Equal(down(scores)).Mul(device.Mask(earlier, n, n))
	ranks := across(scores).Greater(down(scores)).Add(tiedAhead).To(tensor.Float32).Sum(2).Shift(1)
	discounts := ranks.Shift(1).Log2().Reciprocal()
	deltas := down(discounts).Sub(across(discounts)).Abs().Mul(device.Floats(gains, lists, n, n))

	rewards := l.rewards(beta)
	return down(rewards).Sub(across(rewards)).LogSigmoid().Mul(deltas).Total().Scale(-1)
}
