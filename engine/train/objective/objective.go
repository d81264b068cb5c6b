// Package objective holds the preference losses. Each is a pure function of log-probabilities, grades and β.
package objective

import (
	"ddro/engine/tensor"
)

// Lists is a batch of ranked lists, padded to one length. The first document of a list has its top grade.
type Lists struct {
	Policy    *tensor.Tensor // [lists, documents]: log π(d | q)
	Reference *tensor.Tensor // [lists, documents]: log π_ref(d | q)
	Grades    [][]int        // each as long as its list really is
	Teacher   [][]float32    // the teacher's log-odds, likewise; nil for a list that has none
	Lengths   []int          // the tokens in each list's first docid
}

// An Objective is a loss summed over its terms, so that a batch can be taken in parts.
type Objective struct {
	Sum    func(lists Lists, beta float64) *tensor.Tensor
	Terms  func(grades []int) int // in one list
	Graded bool                   // it learns from the order of relevant documents too
	Weighs bool                   // it uses the teacher's scores, and not only its order
}

// ByName holds the values of `ddro.objective`.
var ByName = map[string]Objective{
	"pairwise": {Sum: pairwise, Terms: worse},
	"softmax":  {Sum: softmax, Terms: one},
	"lambda":   {Sum: lambda, Terms: one, Graded: true},
	"soft":     {Sum: soft, Terms: everyPair, Weighs: true},
	"residual": {Sum: residual, Terms: one, Weighs: true},
}

func one([]int) int { return 1 }

// worse counts the documents that the first is preferred to.
func worse(grades []int) int {
	n := 0
	for _, grade := range grades {
		if grade < grades[0] {
			n++
		}
	}
	return n
}

// rewards are β·r(d), with r(d) = log π(d | q) − log π_ref(d | q).
func (l Lists) rewards(beta float64) *tensor.Tensor { return l.Policy.Sub(l.Reference).Scale(beta) }

// where gives a [lists, documents] mask. Padding is not offered to the test, and takes the value `padding`.
func (l Lists) where(padding bool, test func(grades []int, i int) bool) *tensor.Tensor {
	width := l.Policy.Shape()[1]
	mask := make([]bool, 0, len(l.Grades)*width)
	for _, grades := range l.Grades {
		for i := range width {
			mask = append(mask, i >= len(grades) && padding || i < len(grades) && test(grades, i))
		}
	}
	return l.Policy.Device().Mask(mask, len(l.Grades), width)
}
