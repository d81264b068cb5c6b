package objective

import (
	"math"

	"ddro/engine/tensor"
)

// softmax is S-DPO's loss, with a term for each list. It is the cross-entropy of d⁺ among the rewards:
//
//	log(1 + Σⱼ exp(β·(rⱼ − r⁺)))
func softmax(l Lists, beta float64) *tensor.Tensor { return l.firstAmongNegatives(l.rewards(beta)) }

// firstAmongNegatives is the cross-entropy of each list's first document under some logits, summed.
func (l Lists) firstAmongNegatives(logits *tensor.Tensor) *tensor.Tensor {
	left := l.where(true, func(grades []int, i int) bool { return i > 0 && grades[i] >= grades[0] })
	return logits.Fill(left, math.Inf(-1)).LogSoftmax().Narrow(1, 0, 1).Total().Scale(-1)
}
