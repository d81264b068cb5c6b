package t5

import (
	"testing"

	"ddro/engine/tensor/tensortest"
)

func TestBucketsMatchTransformers(t *testing.T) {
	type table struct {
		Buckets, Distance int
		Encoder, Decoder  []int16 // from an offset of −300
	}
	for _, want := range tensortest.JSON[[]table](t, "testdata/buckets.json") {
		c := Config{Buckets: want.Buckets, MaxDistance: want.Distance}
		for bothWays, buckets := range map[bool][]int16{true: want.Encoder, false: want.Decoder} {
			for i, bucket := range buckets {
				if got := c.bucket(i-300, bothWays); got != bucket {
					t.Errorf("%d buckets, both ways %v: offset %d is in bucket %d, want %d", c.Buckets, bothWays, i-300, got, bucket)
				}
			}
		}
	}
}
