package lowrank

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/blas/gonum"

	"ddro/engine/sparse"
)

// Steps of conjugate gradients for each vector.
const steps = 4

func dot(x, y []float32) float32 { return gonum.Implementation{}.Sdot(len(x), x, 1, y, 1) }

// addScaled is to += factor · from.
func addScaled(to []float32, factor float32, from []float32) {
	gonum.Implementation{}.Saxpy(len(to), factor, from, 1, to, 1)
}

// solve fits a vector to each row of m, given those of its columns. An absent entry has the weight
// own(row) · other(column). The given vectors are white under `other`, so that all of a row's entries
// taken as absent cost own(row) · |vector|², and only those that are present need be visited.
func solve(ctx context.Context, solved Vectors, m sparse.Matrix, given Vectors, own, other func(int) float32) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() {
			scratch := newVectors(3, solved.Length)
			residual, direction, image := scratch.At(0), scratch.At(1), scratch.At(2)
			for ctx.Err() == nil {
				row := int(next.Add(1) - 1)
				if row >= m.Rows() {
					return
				}
				columns, values := m.Row(row)
				vector := solved.At(row)
				clear(vector)
				clear(residual)
				for i, column := range columns {
					addScaled(residual, values[i], given.At(int(column)))
				}
				copy(direction, residual)
				left := dot(residual, residual)
				enough := 1e-6 * left
				for step := 0; step < steps && left > enough; step++ {
					clear(image)
					addScaled(image, own(row), direction)
					for _, column := range columns {
						x := given.At(int(column))
						addScaled(image, (1-own(row)*other(int(column)))*dot(x, direction), x)
					}
					stride := left / dot(direction, image)
					addScaled(vector, stride, direction)
					addScaled(residual, -stride, image)
					before := left
					left = dot(residual, residual)
					for i := range direction {
						direction[i] = residual[i] + left/before*direction[i]
					}
				}
			}
		})
	}
	group.Wait()
}
