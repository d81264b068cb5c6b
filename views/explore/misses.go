package explore

import (
	"fmt"
	"slices"

	"ddro/engine/corpus"
	"ddro/eval"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/collection"
	"ddro/views/layout"
	"ddro/views/systems"
)

// Rankings asks for a system's eval.Run on a split, in order to step to a query that it misses.
type Rankings struct {
	System, Split string
	By            int
}

func (p *Pane) hasJudged() bool {
	return p.query.Collection != nil && len(p.query.Collection.Suggest(1)) > 0 && p.checkpoint().Saved
}

func (p *Pane) findMiss(key string) views.Intent {
	in := Rankings{p.checkpoint().System, p.query.Split, 1}
	if in.Split == "" || in.Split == corpus.Train {
		in.Split = p.query.Collection.Suggest(1)[0].Split
	}
	if key == "N" {
		in.By = -1
	}
	return in
}

// reportRanking tells of rankings that were not saved, and so take a while.
func (p *Pane) reportRanking(msg any) views.Intent {
	progress, _ := msg.(views.Progress)
	if in, ok := progress.Intent.(Rankings); ok && progress.Total > 0 {
		return views.Say{Text: fmt.Sprintf("Looking for misses in %s: %s of %s", in.Split, layout.Count(progress.Done), layout.Count(progress.Total))}
	}
	return nil
}

// stepToMiss goes to the next query whose best documents are all outside the top ten. Where there is
// none, it takes the next that has another document first.
func (p *Pane) stepToMiss(in Rankings, done views.Done) views.Intent {
	if done.Err != nil {
		return views.Say{Text: done.Err.Error(), Failed: true}
	}
	c, run := p.query.Collection, done.Value.(eval.Run)
	queries := c.Queries[in.Split]
	for _, depth := range []int{10, 1} {
		var misses []int
		for i, q := range queries {
			best, hits := q.Best(), run[q.ID]
			found := func(doc int) bool {
				return slices.ContainsFunc(hits[:min(depth, len(hits))], func(h eval.Hit) bool { return h.Doc == c.ID(doc) })
			}
			if len(best) > 0 && !slices.ContainsFunc(best, found) {
				misses = append(misses, i)
			}
		}
		if len(misses) == 0 {
			continue
		}
		from := -1
		if p.query.Split == in.Split {
			from = p.query.Index
		}
		at, here := slices.BinarySearch(misses, from)
		if here || in.By < 0 {
			at += in.By
		}
		at = (at + len(misses)) % len(misses)
		p.query.Remember()
		p.query.Set(collection.Judged{Query: queries[misses[at]], Split: in.Split, Index: misses[at]})
		p.picked, p.why.open = -1, systems.Generative(p.world, in.System)
		place := map[int]string{1: "first", 10: "in its top ten"}[depth]
		return views.Batch{p.ask(), p.follow(), views.Say{
			Text: fmt.Sprintf("Miss %d of %d on %s: %s does not have the answer %s", at+1, len(misses), in.Split, table.Plain(in.System), place),
		}}
	}
	return views.Say{Text: fmt.Sprintf("%s ranks the answer first for every %s query", table.Plain(in.System), in.Split)}
}
