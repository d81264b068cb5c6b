package trainset

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"

	"ddro/engine/config"
	"ddro/engine/internal/doc2query"
	"ddro/engine/t5"
	"ddro/engine/tensor"
	"ddro/engine/text"
	"ddro/engine/train"
)

const (
	generatorInput  = 512 // tokens of the prompt and the document
	generatorOutput = 64  // and of a query
	generatorRound  = 10  // a document's queries that are written at once: their attention costs the square of this
)

type generator struct {
	config.Pseudo
	model     *t5.Model
	tokenizer *text.Tokenizer
}

// A draft is a query that is being written.
type draft struct {
	next   t5.Position
	tokens []int32
	random *rand.Rand
}

// generate samples queries for documents that are numbered from `first`, and drops the blank ones.
// Each query has random numbers of its own, so it is the same if memory runs out and the documents are split.
func (g generator) generate(ctx context.Context, first int, texts []string) (queries [][]string, err error) {
	err = tensor.InBatches(len(texts), len(texts), func(from, to int) error {
		part, err := g.together(ctx, first+from, texts[from:to])
		if err == nil {
			queries = append(queries, part...)
		}
		return err
	})
	return queries, err
}

// together is generate, in one batch.
func (g generator) together(ctx context.Context, first int, texts []string) ([][]string, error) {
	inputs := make([][]int32, len(texts))
	for i, text := range texts {
		inputs[i] = train.TruncateWithEOS(g.tokenizer.Encode(g.Prompt+" "+text), generatorInput)
	}
	var store tensor.Store
	defer store.Close()
	var memory t5.Memory
	err := tensor.Run(func() error {
		memory = g.model.Encode(inputs)
		memory.States = store.Keep(memory.States)
		return nil
	})
	queries := make([][]string, len(texts))
	for from := 0; from < g.PerDocument && err == nil; from += generatorRound {
		var drafts []*draft
		for i := range texts {
			for n := from; n < min(from+generatorRound, g.PerDocument); n++ {
				start := t5.Position{Input: int32(i), Parent: t5.NoParent, Token: t5.Start}
				drafts = append(drafts, &draft{next: start, random: train.Random(0, "doc2query", first+i, n)})
			}
		}
		err = g.write(ctx, memory, drafts)
		for _, d := range drafts {
			if query := strings.TrimSpace(g.tokenizer.Decode(d.tokens)); query != "" {
				queries[d.next.Input] = append(queries[d.next.Input], query)
			}
		}
	}
	return queries, err
}

// write takes the drafts to their ends, over one key-value cache.
func (g generator) write(ctx context.Context, memory t5.Memory, drafts []*draft) error {
	var store tensor.Store
	defer store.Close()
	var decoder *t5.Decoder
	err := tensor.Run(func() error {
		decoder = g.model.NewDecoder(memory, &store)
		return nil
	})
	for len(drafts) > 0 && err == nil {
		drafts, err = g.extend(decoder, drafts)
		if err == nil {
			err = ctx.Err()
		}
	}
	return err
}

// extend adds a token to each draft, and returns those that go on.
func (g generator) extend(decoder *t5.Decoder, drafts []*draft) (open []*draft, err error) {
	first, positions := decoder.Len(), make([]t5.Position, len(drafts))
	for i, d := range drafts {
		positions[i] = d.next
	}
	k := min(g.TopK, g.model.Vocabulary)
	var top []float32 // [2, drafts, k]: logits, and then their tokens, so that there is one read
	err = tensor.Run(func() error {
		logits, tokens := g.model.Logits(decoder.Extend(positions)).Top(k)
		top = tensor.Concat(logits, tokens.To(tensor.Float32)).Floats()
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, d := range drafts {
		place, ok := doc2query.Sample(top[i*k:][:k], d.random)
		if !ok {
			return nil, errors.New("its scores are not numbers")
		}
		token := int32(top[(len(drafts)+i)*k+place])
		d.next.Parent, d.next.Token = int32(first+i), token
		d.tokens = append(d.tokens, token)
		if token != text.EOS && len(d.tokens) < generatorOutput {
			open = append(open, d)
		}
	}
	return open, nil
}
