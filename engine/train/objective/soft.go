package objective

import (
	"cmp"
	"math"

	"ddro/engine/tensor"
)

// soft takes the teacher's probability as the target of every pair in a list. With its log-odds t:
//
//	cross-entropy( σ(tᵢ − tⱼ),  σ(β·(r(dᵢ) − r(dⱼ))) )
//
// Its optimum is π ∝ π_ref · exp(t / β), so it is finite, and β says how far to trust the teacher.
func soft(l Lists, beta float64) *tensor.Tensor {
	lists, width := l.Policy.Shape()[0], l.Policy.Shape()[1]
	rewards := l.rewards(beta)
	margins := rewards.Reshape(lists, width, 1).Sub(rewards.Reshape(lists, 1, width))
	targets := make([]float32, lists*width*width) // each pair stands in both orders, which are its two terms
	for list, grades := range l.Grades {
		for i := range grades {
			for j := range grades {
				if i != j {
					targets[(list*width+i)*width+j] = l.preference(list, i, j)
				}
			}
		}
	}
	return margins.LogSigmoid().Mul(l.Policy.Device().Floats(targets, lists, width, width)).Total().Scale(-1)
}

func everyPair(grades []int) int { return len(grades) * (len(grades) - 1) / 2 }

// preference is the probability that a list's document i is better than j. With no teacher the grades decide.
func (l Lists) preference(list, i, j int) float32 {
	if teacher := l.Teacher[list]; teacher != nil {
		return float32(1 / (1 + math.Exp(float64(teacher[j]-teacher[i]))))
	}
	return float32(1+cmp.Compare(l.Grades[list][i], l.Grades[list][j])) / 2
}
