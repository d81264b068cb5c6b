package bm25

import "math/rand/v2"

// The last ranks of the three bands, hardest first.
const hardEnd, middleEnd, BandsDepth = 100, 500, 1000

// Negatives is SampleBands over the query's ranking.
func (x *Index) Negatives(query string, n int, exclude func(doc int) bool, random *rand.Rand) []int {
	return SampleBands(x.Search(query, BandsDepth), len(x.damping), n, exclude, random)
}

// SampleBands draws n distinct hard negatives: a third each from ranks 1–100, 101–500 and
// 501–1000, the remainder going to the hardest band. With fewer than 1,000 matches the bands
// shrink in proportion. What a band cannot supply comes from the others, hardest first, and
// then from the whole corpus at random, so there are fewer than n only if it has no more.
// No document is returned for which exclude, which may be nil, is true. The hits are reordered.
func SampleBands(hits []Hit, documents, n int, exclude func(doc int) bool, random *rand.Rand) []int {
	if n <= 0 {
		return nil
	}
	hard, middle := (len(hits)*hardEnd+BandsDepth-1)/BandsDepth, (len(hits)*middleEnd+BandsDepth-1)/BandsDepth
	bands := [3][]Hit{hits[:hard], hits[hard:middle], hits[middle:]}

	var negatives []int
	drawn := map[int]bool{}
	offer := func(doc int) {
		if !drawn[doc] && (exclude == nil || !exclude(doc)) {
			negatives = append(negatives, doc)
		}
		drawn[doc] = true
	}
	draw := func(band, until int) {
		for len(negatives) < until && len(bands[band]) > 0 {
			left := bands[band]
			at := random.IntN(len(left))
			offer(left[at].Doc)
			left[at] = left[0]
			bands[band] = left[1:]
		}
	}
	for band, share := range [3]int{n/3 + n%3, n / 3, n / 3} {
		draw(band, len(negatives)+share)
	}
	for band := range bands {
		draw(band, n)
	}
	for len(negatives) < n && len(drawn) < documents {
		offer(random.IntN(documents))
	}
	return negatives
}
