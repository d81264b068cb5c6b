package scheme

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/blas32"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/internal/prepared"
	"ddro/engine/sparse"
	"ddro/engine/train"
)

// cluster is the hierarchical k-means of DSI and NCI. Each node has a token of its own, and is shown
// as its key terms. Without an encoder or a file of embeddings, documents are clustered by their words.
type cluster struct{}

func (cluster) Embeds(c config.Config) bool { return c.Docid.Encoder != "" || c.Docid.Embeddings != "" }

func (cluster) Check(config.Config) error { return nil }

func (k cluster) Fit(ctx context.Context, c config.Config, from Material) (Fitted, error) {
	o, err := newOwnTokens(from, nil)
	if err != nil {
		return Fitted{}, err
	}
	tree, err := k.tree(c, from, o)
	if err != nil {
		return Fitted{}, err
	}
	tree.split(ctx, everyDocument(from.Corpus.Len()), 0)
	return o.finish(), ctx.Err()
}

// Extend takes a new document down the existing clusters, each time to the one whose mean is nearest.
func (k cluster) Extend(ctx context.Context, c config.Config, from Material, earlier *prepared.Docids) (Fitted, error) {
	o, err := continueOwnTokens(from, earlier, nil)
	if err != nil {
		return Fitted{}, err
	}
	tree, err := k.tree(c, from, o)
	if err != nil {
		return Fitted{}, err
	}
	tree.place(ctx, earlier.Trie, docid.Root, unassigned(earlier))
	return o.finish(), ctx.Err()
}

func (k cluster) tree(c config.Config, from Material, o *ownTokens) (tree clusterTree, err error) {
	tree = clusterTree{ownTokens: o, most: c.Docid.Codes, random: train.Random(c.Seed, "clusters")}
	if k.Embeds(c) {
		tree.vectors, err = from.Vectors(func(int) error { return nil })
		if err != nil {
			return tree, err
		}
	} else {
		tree.vectors = wordVectors(o.content().weights, tree.random)
	}
	from.Report.Begin("clustering documents")
	tree.width = len(tree.vectors) / from.Corpus.Len()
	return tree, nil
}

type clusterTree struct {
	*ownTokens
	vectors     []float32
	width, most int // most is of a node's children
	random      *rand.Rand
}

func (t clusterTree) split(ctx context.Context, docs []int, depth int) {
	// Outliers can split off a few at a time, and would make a docid without end.
	const deepest = 16
	lead := prepared.Beneath
	if depth == 0 {
		lead = " "
	}
	var groups [][]int
	if (len(docs) > t.most || depth == 0) && depth < deepest && ctx.Err() == nil {
		groups = t.clusters(docs)
	}
	if len(groups) < 2 {
		t.tellApart(docs, lead)
		return
	}
	for i, words := range t.content().keyTerms(groups, 3) {
		t.add(groups[i], lead+words)
		if len(groups[i]) > 1 {
			t.split(ctx, groups[i], depth+1)
		}
	}
}

// place gives docids beneath a node to some new documents. One that is nearest to a single document becomes its sibling.
func (t clusterTree) place(ctx context.Context, trie *docid.Trie, node docid.Node, docs []int) {
	first, end := trie.Children(node)
	means := make([]float32, int(end-first)*t.width)
	for child := first; child < end; child++ {
		mean, beneath := means[int(child-first)*t.width:], trie.Docs(child)
		for _, doc := range beneath {
			for i, value := range t.vectors[int(doc)*t.width:][:t.width] {
				mean[i] += value / float32(len(beneath))
			}
		}
	}
	nearest := func(doc int) docid.Node {
		return first + docid.Node(docid.Nearest(means, t.vectors[doc*t.width:][:t.width]))
	}
	var siblings []int
	for _, group := range groupBy(docs, nearest) {
		child := nearest(group[0])
		if !isBranch(trie, child) {
			siblings = append(siblings, group...)
			continue
		}
		for _, doc := range group {
			t.Docids[doc] = append(t.Docids[doc], trie.Token(child))
		}
		t.place(ctx, trie, child, group)
	}
	if node == docid.Root {
		t.tellApart(siblings, " ")
	} else {
		t.split(ctx, siblings, trie.Depth(node))
	}
}

// clusters makes about as many groups as each has documents, up to the most that a node may have.
func (t clusterTree) clusters(docs []int) [][]int {
	points, place := make([]float32, 0, len(docs)*t.width), make(map[int]int, len(docs))
	for i, doc := range docs {
		points, place[doc] = append(points, t.vectors[doc*t.width:][:t.width]...), i
	}
	count := min(t.most, int(math.Ceil(math.Sqrt(float64(len(docs))))))
	nearest := docid.Cluster(points, t.width, count, t.random)
	return groupBy(docs, func(doc int) int { return nearest[place[doc]] })
}

// wordVectors gives documents that use words alike vectors that are alike. Each gets a random code,
// a word the sum of its documents' codes, and then a document the sum of its words'.
func wordVectors(weights sparse.Matrix, random *rand.Rand) []float32 {
	const width = 128
	codes := make([]float32, weights.Rows()*width)
	for i := range codes {
		codes[i] = float32(random.NormFloat64())
	}
	return unitSums(weights, unitSums(weights.Transpose(), codes, width), width)
}

// unitSums is the product of a matrix and some vectors, with each row scaled to length 1.
func unitSums(m sparse.Matrix, vectors []float32, width int) []float32 {
	at := func(all []float32, i int) blas32.Vector { return blas32.Vector{N: width, Inc: 1, Data: all[i*width:]} }
	sums := make([]float32, m.Rows()*width)
	for row := range m.Rows() {
		columns, values := m.Row(row)
		for i, column := range columns {
			blas32.Axpy(values[i], at(vectors, int(column)), at(sums, row))
		}
		if length := blas32.Nrm2(at(sums, row)); length > 0 {
			blas32.Scal(1/length, at(sums, row))
		}
	}
	return sums
}
