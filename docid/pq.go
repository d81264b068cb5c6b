package docid

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	maxParts = 256
	maxCodes = 1 << 16
	maxWidth = 1 << 16

	// k-means sees at most this many vectors a code, or minSample if that is more.
	samplePerCode = 64
	minSample     = 8192

	codebookMagic   = "ddro-pq\n"
	codebookVersion = 1
)

// A Codebook cuts a vector into equal parts and names each part by the nearest
// of that part's centroids. It is safe for concurrent use.
type Codebook struct {
	width, parts, codes int
	centroids           []float32 // [parts, codes, width/parts]
}

// TrainPQ clusters each part of the vectors, which lie end to end, by k-means.
// The result depends on the arguments alone, not on the number of cores. A part
// with fewer distinct values than codes leaves its higher codes unused.
func TrainPQ(vectors []float32, width, parts, codes int, seed uint64) (*Codebook, error) {
	if err := checkShape(width, parts, codes); err != nil {
		return nil, err
	}
	if len(vectors) == 0 || len(vectors)%width != 0 {
		return nil, fmt.Errorf("PQ needs one or more whole vectors of width %d, but was given %d values", width, len(vectors))
	}
	if i := firstNonFinite(vectors); i >= 0 {
		return nil, fmt.Errorf("the embedding of document %d holds %v: PQ needs finite values", i/width+1, vectors[i])
	}
	count, span := len(vectors)/width, width/parts
	sample := rand.New(rand.NewPCG(seed, 0)).Perm(count)[:min(count, max(minSample, samplePerCode*codes))]
	c := &Codebook{width: width, parts: parts, codes: codes, centroids: make([]float32, codes*width)}
	parallel(parts, func(part int) {
		points := make([]float32, 0, len(sample)*span)
		for _, i := range sample {
			points = append(points, vectors[i*width+part*span:][:span]...)
		}
		kmeans(c.part(part), points, span, rand.New(rand.NewPCG(seed, uint64(part)+1)))
	})
	return c, nil
}

// Docids quantises vectors of the codebook's width, which lie end to end. Code
// c of part p is the token first + codes·p + c; there is no EOS.
func (c *Codebook) Docids(vectors []float32, first int32) [][]int32 {
	if c.width == 0 {
		return nil
	}
	const block = 256
	count, span := len(vectors)/c.width, c.width/c.parts
	tokens := make([]int32, count*c.parts)
	parallel((count+block-1)/block, func(b int) {
		for part := range c.parts {
			for i := b * block; i < min(count, (b+1)*block); i++ {
				code, _ := nearest(c.part(part), vectors[i*c.width+part*span:][:span])
				tokens[i*c.parts+part] = first + int32(c.codes*part+code)
			}
		}
	})
	docids := make([][]int32, count)
	for i := range docids {
		docids[i] = tokens[i*c.parts:][:c.parts:c.parts]
	}
	return docids
}

// MarshalBinary encodes the codebook, with a format version.
func (c *Codebook) MarshalBinary() ([]byte, error) {
	data := []byte(codebookMagic)
	for _, n := range []int{codebookVersion, c.width, c.parts, c.codes} {
		data = binary.LittleEndian.AppendUint32(data, uint32(n))
	}
	return binary.Append(data, binary.LittleEndian, c.centroids)
}

func (c *Codebook) part(p int) []float32 {
	size := len(c.centroids) / c.parts
	return c.centroids[p*size:][:size]
}

func checkShape(width, parts, codes int) error {
	switch {
	case width < 1 || width > maxWidth:
		return fmt.Errorf("PQ takes embeddings of width 1 to %d, not %d", maxWidth, width)
	case parts < 1 || parts > maxParts:
		return fmt.Errorf("PQ takes 1 to %d parts, not %d", maxParts, parts)
	case codes < 2 || codes > maxCodes:
		return fmt.Errorf("PQ takes 2 to %d codes, not %d", maxCodes, codes)
	case width%parts != 0:
		fitting := min(parts, width)
		for width%fitting != 0 {
			fitting--
		}
		return fmt.Errorf("%d PQ parts do not divide the embeddings' width of %d: try %d", parts, width, fitting)
	}
	return nil
}

func firstNonFinite(values []float32) int {
	for i, v := range values {
		if !(v >= -math.MaxFloat32 && v <= math.MaxFloat32) {
			return i
		}
	}
	return -1
}

func parallel(jobs int, do func(job int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(jobs, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for job := int(next.Add(1)) - 1; job < jobs; job = int(next.Add(1)) - 1 {
				do(job)
			}
		})
	}
	workers.Wait()
}
