package docid

import (
	"math"
	"math/rand/v2"
)

const lloydRounds = 25

// kmeans fills centroids [codes, span] from points [count, span].
func kmeans(centroids, points []float32, span int, random *rand.Rand) {
	seedCentroids(centroids, points, span, random)
	assigned := make([]int, len(points)/span)
	sums := make([]float64, len(centroids))
	sizes := make([]int, len(centroids)/span)
	for round := range lloydRounds {
		clear(sums)
		clear(sizes)
		moved := round == 0
		for i := range assigned {
			point := points[i*span:][:span]
			code, _ := nearest(centroids, point)
			moved = moved || code != assigned[i]
			assigned[i] = code
			sizes[code]++
			for d, v := range point {
				sums[code*span+d] += float64(v)
			}
		}
		if !moved {
			return
		}
		for i, sum := range sums {
			if size := sizes[i/span]; size > 0 {
				centroids[i] = float32(sum / float64(size))
			}
		}
	}
}

// seedCentroids is k-means++: each centroid is a point, drawn in proportion to
// its squared distance from the centroids before it. Once every point is a
// centroid the rest repeat the last, and never win a tie.
func seedCentroids(centroids, points []float32, span int, random *rand.Rand) {
	distances := make([]float64, len(points)/span)
	chosen := random.IntN(len(distances))
	for at := 0; at < len(centroids); at += span {
		centroid := centroids[at:][:span]
		copy(centroid, points[chosen*span:])
		total := 0.0
		for i := range distances {
			if _, d := nearest(centroid, points[i*span:][:span]); at == 0 || float64(d) < distances[i] {
				distances[i] = float64(d)
			}
			total += distances[i]
		}
		remaining := random.Float64() * total
		for i, d := range distances {
			if d > 0 {
				chosen = i
				remaining -= d
				if remaining < 0 {
					break
				}
			}
		}
	}
}

// nearest returns the first centroid at the least squared distance from point.
func nearest(centroids, point []float32) (code int, least float32) {
	span := len(point)
	least = math.MaxFloat32
	at := 0
	// Four independent sums keep the floating-point units busy.
	for ; len(centroids) >= 4*span; centroids, at = centroids[4*span:], at+4 {
		c0, c1, c2, c3 := centroids[:span], centroids[span:][:span], centroids[2*span:][:span], centroids[3*span:][:span]
		var s0, s1, s2, s3 float32
		for d, v := range point {
			d0, d1, d2, d3 := c0[d]-v, c1[d]-v, c2[d]-v, c3[d]-v
			s0, s1, s2, s3 = s0+d0*d0, s1+d1*d1, s2+d2*d2, s3+d3*d3
		}
		for i, sum := range [4]float32{s0, s1, s2, s3} {
			if sum < least {
				code, least = at+i, sum
			}
		}
	}
	for ; len(centroids) > 0; centroids, at = centroids[span:], at+1 {
		var sum float32
		for d, v := range point {
			sum += (centroids[d] - v) * (centroids[d] - v)
		}
		if sum < least {
			code, least = at, sum
		}
	}
	return code, least
}

// Cluster gives each of some points, which lie end to end, the number of its k-means cluster.
func Cluster(points []float32, width, clusters int, random *rand.Rand) []int {
	centroids := make([]float32, clusters*width)
	kmeans(centroids, points, width, random)
	numbers := make([]int, len(points)/width)
	for i := range numbers {
		numbers[i], _ = nearest(centroids, points[i*width:][:width])
	}
	return numbers
}

// Nearest gives the number of the centroid that is nearest to a point. They lie end to end.
func Nearest(centroids, point []float32) int {
	code, _ := nearest(centroids, point)
	return code
}
