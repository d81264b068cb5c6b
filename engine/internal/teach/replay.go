package teach

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"ddro/engine/policy"
	"ddro/engine/search"
	"ddro/engine/tensor"
	"ddro/engine/train"
)

const (
	contextsPerWord = 24
	mostContexts    = 768
	// A context keeps this share of its other words. The model knows its training queries by heart, and
	// only a query that it is unsure of shows a small move.
	keptShare = 0.5
	reach     = 8 // tokens on each side of a word in a document
	heldDocs  = 4 // of each context: the reference's best
	// The commonest words still move this much, for a query that has no other.
	leastRarity = 0.05
)

// usage is where the collection uses some tokens.
type usage struct {
	rarity   []float64   // by token: 1 for one that is used once, falling towards 0 for one that is used everywhere
	contexts [][][]int32 // by token: a sample of the queries and spans that have it
}

// survey reads the documents and the training queries once. Those of the documents in skip give no contexts.
func survey(tokens []int64, documents train.Documents, queries []train.Example, skip map[int]bool, random *rand.Rand) usage {
	u := usage{rarity: make([]float64, len(tokens)), contexts: make([][][]int32, len(tokens))}
	place := make([]int, slices.Max(tokens)+1) // in tokens, from 1
	for i, token := range tokens {
		place[token], u.rarity[i] = i+1, 1
	}
	read := func(count int, text func(i int) (tokens []int32, doc int)) {
		uses, last, sample := make([]int, len(tokens)), make([]int, len(tokens)), make([][][]int32, len(tokens))
		for n := range count {
			words, doc := text(n)
			for at, token := range words {
				if int(token) >= len(place) || place[token] == 0 || last[place[token]-1] == n+1 {
					continue
				}
				i := place[token] - 1
				uses[i], last[i] = uses[i]+1, n+1
				span := words[max(0, at-reach):min(len(words), at+reach+1)]
				switch slot := random.IntN(uses[i]); { // reservoir sampling
				case skip[doc]:
				case len(sample[i]) < contextsPerWord/2:
					sample[i] = append(sample[i], span)
				case slot < len(sample[i]):
					sample[i][slot] = span
				}
			}
		}
		for i, token := range tokens {
			u.rarity[i] = max(leastRarity, min(u.rarity[i], 1-math.Log(float64(max(1, uses[i])))/math.Log(float64(count+2))))
			for _, span := range sample[i] {
				u.contexts[i] = append(u.contexts[i], slices.DeleteFunc(slices.Clone(span), func(other int32) bool {
					return int64(other) != token && random.Float64() > keptShare
				}))
			}
		}
	}
	read(len(queries), func(i int) ([]int32, int) { return queries[i].Input, int(queries[i].Doc) })
	read(documents.Len(), func(doc int) ([]int32, int) {
		words, _ := documents.Text(doc)
		return words, doc
	})
	return u
}

// replayLists has the reference answer a sample of the contexts.
func replayLists(ctx context.Context, reference policy.Policy, index *search.Index, u usage, limit int, random *rand.Rand) ([]train.List, error) {
	inputs := slices.Concat(u.contexts...)
	random.Shuffle(len(inputs), func(i, j int) { inputs[i], inputs[j] = inputs[j], inputs[i] })
	inputs = inputs[:min(len(inputs), mostContexts)]
	for i, input := range inputs {
		inputs[i] = train.TruncateWithEOS(input, limit)
	}
	answers, err := reference.Search(ctx, index, inputs, search.Options{Beams: heldDocs, K: heldDocs}, nil)
	lists := make([]train.List, len(answers))
	for i, answer := range answers {
		lists[i].Input = inputs[i]
		for _, result := range answer.Results {
			lists[i].Docs, lists[i].Reference = append(lists[i].Docs, int32(result.Index)), append(lists[i].Reference, float32(result.LogProb))
		}
	}
	return lists, err
}

// drift is ½ Σ π_ref(d) · (log π(d) − log π_ref(d))² over the lists' documents, which for a small move
// is their share of the KL divergence. It runs inside a tensor scope.
func drift(p policy.Policy, lists []train.List) *tensor.Tensor {
	var inputs, docs [][]int32
	var reference, weights []float32
	for _, list := range lists {
		inputs, docs, reference = append(inputs, list.Input), append(docs, list.Docs), append(reference, list.Reference...)
	}
	for _, logProb := range reference {
		weights = append(weights, float32(math.Exp(float64(logProb))/2))
	}
	moved := p.LogProbs(inputs, docs).Sub(p.Model.Device.Floats(reference))
	return moved.Mul(moved).Mul(p.Model.Device.Floats(weights)).Total()
}
