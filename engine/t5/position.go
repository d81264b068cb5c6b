package t5

import "math"

// bucket gives the row of the bias table for a key that lies `offset` tokens after its query.
// Near offsets have a bucket each, and far ones share buckets that widen logarithmically. The encoder
// gives half its buckets to each direction; the decoder looks only back.
func (c Config) bucket(offset int, bothWays bool) int16 {
	buckets, first := c.Buckets, 0
	if bothWays {
		buckets /= 2
		if offset > 0 {
			first = buckets
		}
	}
	distance, exact := max(offset, -offset), buckets/2
	if distance < exact {
		return int16(first + distance)
	}
	// The reference works in fp32, which decides the distances that fall on a bucket's edge.
	share := float32(math.Log(float64(float32(distance)/float32(exact)))) / float32(math.Log(float64(c.MaxDistance)/float64(exact)))
	return int16(first + min(buckets-1, exact+int(share*float32(buckets-exact))))
}
