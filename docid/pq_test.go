package docid

import (
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"
)

func noise(n int) []float32 {
	random := rand.New(rand.NewPCG(3, 4))
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

func train(t testing.TB, vectors []float32, width, parts, codes int, seed uint64) *Codebook {
	t.Helper()
	codebook, err := TrainPQ(vectors, width, parts, codes, seed)
	if err != nil {
		t.Fatal(err)
	}
	return codebook
}

func TestPQFindsPlantedClusters(t *testing.T) {
	const count, codes = 360, 6
	cluster := func(i, part int) int { return []int{i % codes, i / codes % codes}[part] }
	vectors := noise(count * 6)
	for i := range vectors {
		vectors[i] += 100 * float32(cluster(i/6, i%6/3))
	}
	codebook := train(t, vectors, 6, 2, codes, 1)
	docids := codebook.Docids(vectors, 1000)
	for i, a := range docids {
		for part, token := range a {
			if code := int(token) - 1000 - codes*part; code < 0 || code >= codes {
				t.Fatalf("token %d is outside part %d", token, part)
			} else if centre := codebook.part(part)[3*code]; math.Abs(float64(centre)-100*float64(cluster(i, part))) > 0.5 {
				t.Fatalf("document %d, part %d: centroid %v is not the mean of cluster %d", i, part, centre, cluster(i, part))
			}
		}
	}
}

func TestPQDependsOnTheSeedAlone(t *testing.T) {
	vectors := noise(300 * 8)
	want := train(t, vectors, 8, 4, 8, 1)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if !reflect.DeepEqual(train(t, vectors, 8, 4, 8, 1), want) {
		t.Error("one core gave another codebook")
	}
	if reflect.DeepEqual(train(t, vectors, 8, 4, 8, 2), want) {
		t.Error("another seed gave the same codebook")
	}
}

func TestPQWithFewerPointsThanCodes(t *testing.T) {
	vectors := []float32{1, 0, 2, 0, 3, 0, 1, 0}
	table := numbered(t, train(t, vectors, 2, 2, 256, 0).Docids(vectors, 0)...)
	if got := table.Collisions(); !reflect.DeepEqual(got, [][]int{{0, 3}}) {
		t.Errorf("collisions %v, want only the equal vectors", got)
	}
}

func TestTrainPQRefuses(t *testing.T) {
	_, err := TrainPQ(noise(128), 128, 24, 256, 0)
	wantError(t, err, "24", "128", "try 16")
	_, err = TrainPQ(noise(5), 2, 1, 2, 0)
	wantError(t, err, "5 values")
	_, err = TrainPQ([]float32{0, 0, 0, float32(math.NaN())}, 2, 1, 2, 0)
	wantError(t, err, "document 2", "NaN")
	_, err = TrainPQ(noise(2), 2, 1, 1<<30, 0)
	wantError(t, err, "65536 codes")
}

func TestCodebookFileIsAsDocumented(t *testing.T) {
	data, err := (&Codebook{width: 1, parts: 1, codes: 2, centroids: []float32{1, -2}}).MarshalBinary()
	want := "ddro-pq\n" + "\x01\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x02\x00\x00\x00" + "\x00\x00\x80\x3f\x00\x00\x00\xc0"
	if err != nil || string(data) != want {
		t.Errorf("got %q, %v", data, err)
	}
}

func BenchmarkTrainPQ(b *testing.B) {
	vectors := noise(20_000 * 128)
	for b.Loop() {
		train(b, vectors, 128, 8, 64, 0).Docids(vectors, 0)
	}
}
