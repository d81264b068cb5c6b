package objective

import "ddro/engine/tensor"

// residual is softmax with the teacher's log-odds t as a head start:
//
//	log(1 + Σⱼ exp( β·(r(dⱼ) − r(d⁺)) + tⱼ − t⁺ ))
//
// So the policy moves only where the teacher is wrong or unsure, and learns what the teacher lacks.
// Unlike the reference, the teacher can be asked about a training query as if it had never seen it.
func residual(l Lists, beta float64) *tensor.Tensor {
	lists, width := l.Policy.Shape()[0], l.Policy.Shape()[1]
	teacher := make([]float32, lists*width)
	for list, logOdds := range l.Teacher {
		copy(teacher[list*width:], logOdds)
	}
	return l.firstAmongNegatives(l.rewards(beta).Add(l.Policy.Device().Floats(teacher, lists, width)))
}
