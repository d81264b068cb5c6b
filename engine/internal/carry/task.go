package carry

import (
	"math/rand/v2"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/train"
)

const (
	// This many examples of the other documents are replayed for each of the fresh ones'.
	replayed = 3
	// A model that was not told of the fresh documents must learn them, and takes at least this share of SFT's steps.
	leastShare = 0.5
)

// Task is SFT on the fresh documents' examples, mixed with replayed ones. With nothing fresh it has no steps.
func Task(sources train.Sources, fresh []bool, table *docid.Table, c config.Config) train.Task {
	settings := c.SFT
	settings.Order, settings.Steps = "mixed", 0
	focusAll := func(all []train.Source) (focused []train.Source) {
		for _, source := range all {
			focused = append(focused, focus(source, fresh))
		}
		return focused
	}
	focused := train.Sources{Indexing: focusAll(sources.Indexing), Pseudo: focusAll(sources.Pseudo), Queries: focusAll(sources.Queries)}
	steps := train.Steps(train.NewSFT(focused, table, settings, c.Seed))
	if least := int(leastShare * float64(train.Steps(train.NewSFT(sources, table, c.SFT, c.Seed)))); !c.Model.FromContent() && steps > 0 && steps < least {
		repeats := least / steps
		for _, group := range [][]train.Source{focused.Indexing, focused.Pseudo, focused.Queries} {
			for i := range group {
				group[i].Len *= repeats
			}
		}
		steps *= repeats
	}
	settings.Warmup = min(settings.Warmup, steps/10)
	return train.NewSFT(focused, table, settings, c.Seed)
}

// focus keeps a source's examples of the fresh documents, and draws some of the others afresh in each
// epoch. Its Len may be multiplied.
func focus(source train.Source, fresh []bool) train.Source {
	var own, others []int
	random := train.Random(0, "focus")
	for i := range source.Len {
		if fresh[source.Example(i, random).Doc] {
			own = append(own, i)
		} else {
			others = append(others, i)
		}
	}
	focused, length := source, len(own)+min(replayed*len(own), len(others))
	focused.Len = length
	focused.Example = func(i int, random *rand.Rand) train.Example {
		if at := i % length; at < len(own) {
			return source.Example(own[at], random)
		}
		return source.Example(others[random.IntN(len(others))], random)
	}
	return focused
}
