package lowrank

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"ddro/engine/tensor"
)

const (
	// Vectors go to libtorch this many at a time.
	chunk = 4096
	// Added to the diagonal, as a share of its mean, since there may be fewer vectors than dimensions.
	ridge = 1e-4
)

// whiten maps the vectors linearly, in place, so that Σ weight(i) · vᵢvᵢᵀ is the identity.
func whiten(v Vectors, weight func(int) float32) error {
	transform, err := whitening(v, weight)
	if err != nil {
		return err
	}
	return multiply(v, transform, false)
}

// whitening gives whiten's map, as a square matrix.
func whitening(v Vectors, weight func(int) float32) ([]float32, error) {
	moments, err := secondMoments(v, weight)
	if err != nil {
		return nil, err
	}
	shift := ridge*mat.Trace(moments)/float64(v.Length) + 1e-20
	for i := range v.Length {
		moments.SetSym(i, i, moments.At(i, i)+shift)
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(moments) {
		return nil, errors.New("the weights of the words are not numbers")
	}
	var inverse mat.TriDense
	if err := inverse.InverseTri(cholesky.RawU()); err != nil {
		return nil, err
	}
	transform := make([]float32, 0, v.Length*v.Length)
	for i := range v.Length {
		for j := range v.Length {
			transform = append(transform, float32(inverse.At(i, j)))
		}
	}
	return transform, nil
}

// multiply maps the vectors, in place, by a square matrix or by its transpose.
func multiply(v Vectors, square []float32, transposed bool) error {
	return eachChunk(v, func(first int, part *tensor.Tensor) {
		matrix := tensor.CPU.Floats(square, v.Length, v.Length)
		if transposed {
			matrix = matrix.Permute(1, 0)
		}
		copy(v.Values[first*v.Length:], part.MatMul(matrix).Floats())
	})
}

func secondMoments(v Vectors, weight func(int) float32) (*mat.SymDense, error) {
	sums := make([]float64, v.Length*v.Length)
	err := eachChunk(v, func(first int, part *tensor.Tensor) {
		weights := make([]float32, part.Shape()[0])
		for i := range weights {
			weights[i] = weight(first + i)
		}
		weighted := part.Mul(tensor.CPU.Floats(weights, len(weights), 1))
		for i, sum := range weighted.Permute(1, 0).MatMul(part).Floats() {
			sums[i] += float64(sum)
		}
	})
	return mat.NewSymDense(v.Length, sums), err
}

func eachChunk(v Vectors, use func(first int, part *tensor.Tensor)) error {
	for first := 0; first < v.Len(); first += chunk {
		count := min(chunk, v.Len()-first)
		err := tensor.Run(func() error {
			use(first, tensor.CPU.Floats(v.Values[first*v.Length:][:count*v.Length], count, v.Length))
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// centre takes the vectors' mean from each.
func centre(v Vectors) {
	mean := make([]float32, v.Length)
	for i := range v.Len() {
		addScaled(mean, 1/float32(v.Len()), v.At(i))
	}
	for i := range v.Len() {
		addScaled(v.At(i), -1, mean)
	}
}
