package lowrank

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"ddro/engine/tensor"
)

// Centre subtracts the vectors' mean from each.
func Centre(v Vectors) {
	mean := make([]float32, v.Length)
	for i := range v.Len() {
		addScaled(mean, 1/float32(v.Len()), v.At(i))
	}
	for i := range v.Len() {
		addScaled(v.At(i), -1, mean)
	}
}

// PrincipalAxes gives the n orthogonal directions along which centred vectors vary most.
func PrincipalAxes(v Vectors, n int) (Vectors, error) {
	moments, err := secondMoments(v, func(int) float32 { return 1 })
	if err != nil {
		return Vectors{}, err
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(moments, true) {
		return Vectors{}, errors.New("the vectors are not numbers")
	}
	var ascending mat.Dense
	eigen.VectorsTo(&ascending)
	axes := newVectors(n, v.Length)
	for i := range n {
		for j := range v.Length {
			axes.At(i)[j] = float32(ascending.At(j, v.Length-1-i))
		}
	}
	return axes, nil
}

// Products gives, for each vector, its dot products with all of some others.
func Products(v, others Vectors) (Vectors, error) {
	products := newVectors(v.Len(), others.Len())
	return products, eachChunk(v, func(first int, part *tensor.Tensor) {
		columns := tensor.CPU.Floats(others.Values, others.Len(), others.Length).Permute(1, 0)
		copy(products.Values[first*products.Length:], part.MatMul(columns).Floats())
	})
}
