package docid

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
)

const residualMagic = "ddro-rq\n"

// A ResidualCodebook names a vector by its nearest centroid, then names what that centroid leaves
// over, and so on, as RIPOR does. Unlike PQ's, each prefix of its docids approximates the whole vector.
// It is safe for concurrent use.
type ResidualCodebook struct {
	width, codes int
	levels       [][]float32 // each [codes, width]
}

// TrainRQ fits each level by k-means to what the levels before it leave of the vectors, which lie end
// to end. The result depends on the arguments alone. progress is told how many levels are done, and
// stops the work by returning an error.
func TrainRQ(vectors []float32, width, levels, codes int, seed uint64, progress func(done int) error) (*ResidualCodebook, error) {
	if width < 1 || width > maxWidth || levels < 1 || levels > maxParts || codes < 2 || codes > maxCodes {
		return nil, fmt.Errorf("RQ takes 1 to %d levels of 2 to %d codes, and embeddings of width 1 to %d, not %d levels of %d and width %d",
			maxParts, maxCodes, maxWidth, levels, codes, width)
	}
	if len(vectors) == 0 || len(vectors)%width != 0 {
		return nil, fmt.Errorf("RQ needs one or more whole vectors of width %d, but was given %d values", width, len(vectors))
	}
	if i := firstNonFinite(vectors); i >= 0 {
		return nil, fmt.Errorf("the embedding of document %d holds %v: RQ needs finite values", i/width+1, vectors[i])
	}
	count := len(vectors) / width
	var residuals []float32
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(count)[:min(count, max(minSample, samplePerCode*codes))] {
		residuals = append(residuals, vectors[i*width:][:width]...)
	}
	c := &ResidualCodebook{width: width, codes: codes}
	for level := range levels {
		if err := progress(level); err != nil {
			return nil, err
		}
		centroids := make([]float32, codes*width)
		kmeans(centroids, residuals, width, rand.New(rand.NewPCG(seed, uint64(level)+1)))
		parallel(len(residuals)/width, func(i int) { subtractNearest(centroids, residuals[i*width:][:width]) })
		c.levels = append(c.levels, centroids)
	}
	return c, nil
}

// subtractNearest returns the code of the centroid that it takes from the residual.
func subtractNearest(centroids, residual []float32) int {
	code, _ := nearest(centroids, residual)
	for d, v := range centroids[code*len(residual):][:len(residual)] {
		residual[d] -= v
	}
	return code
}

// Docids quantises vectors of the codebook's width, which lie end to end. Code c of level l is the
// token first + codes·l + c, as in PQ; there is no EOS.
func (c *ResidualCodebook) Docids(vectors []float32, first int32) [][]int32 {
	docids := make([][]int32, len(vectors)/c.width)
	parallel(len(docids), func(i int) {
		residual := slices.Clone(vectors[i*c.width:][:c.width])
		docids[i] = make([]int32, len(c.levels))
		for level, centroids := range c.levels {
			docids[i][level] = first + int32(c.codes*level+subtractNearest(centroids, residual))
		}
	})
	return docids
}

// MarshalBinary encodes the codebook, with a format version.
func (c *ResidualCodebook) MarshalBinary() ([]byte, error) {
	data := []byte(residualMagic)
	for _, n := range []int{codebookVersion, c.width, len(c.levels), c.codes} {
		data = binary.LittleEndian.AppendUint32(data, uint32(n))
	}
	return binary.Append(data, binary.LittleEndian, slices.Concat(c.levels...))
}
