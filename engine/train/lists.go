package train

import (
	"context"
	"math"

	"ddro/engine/policy"
	"ddro/engine/tensor"
)

// Scoring takes about this many docids at a time.
const cpuScoringDocs, gpuScoringDocs = 512, 2048

// A List is a query with graded documents. The first has the top grade.
type List struct {
	Input     []int32 // ends in EOS
	Docs      []int32
	Grades    []int
	Reference []float32 // log π_ref of each
	Teacher   []float32 // the teacher's log-odds of each, for an objective that weighs them
}

// pairs calls each for every preference in the list.
func (l List) pairs(each func(better, worse int)) {
	for i, better := range l.Grades {
		for j, worse := range l.Grades {
			if better > worse {
				each(i, j)
			}
		}
	}
}

// Pairs counts the preferences in some lists.
func Pairs(lists []List) int {
	n := 0
	for _, list := range lists {
		list.pairs(func(int, int) { n++ })
	}
	return n
}

// Filter keeps the documents that stand in some pair which the reference separates by under `nats`,
// and the lists that still have a pair. Pairs that the reference has long got right only push
// probability about. 0 keeps every pair.
func Filter(lists []List, nats float64) []List {
	var kept []List
	for _, list := range lists {
		keep := make([]bool, len(list.Docs))
		list.pairs(func(better, worse int) {
			if nats == 0 || float64(list.Reference[better]-list.Reference[worse]) < nats {
				keep[0], keep[better], keep[worse] = true, true, true
			}
		})
		short := List{Input: list.Input}
		for i, doc := range list.Docs {
			if keep[i] {
				short.Docs, short.Grades = append(short.Docs, doc), append(short.Grades, list.Grades[i])
				short.Reference = append(short.Reference, list.Reference[i])
				if list.Teacher != nil {
					short.Teacher = append(short.Teacher, list.Teacher[i])
				}
			}
		}
		if len(short.Docs) > 0 {
			kept = append(kept, short)
		}
	}
	return kept
}

func unzip(lists []List) (inputs, docs [][]int32) {
	for _, list := range lists {
		inputs, docs = append(inputs, list.Input), append(docs, list.Docs)
	}
	return inputs, docs
}

// Score gives the log-probability of each list's documents. progress, which may be nil, is told how many lists are done.
func Score(ctx context.Context, p policy.Policy, lists []List, progress func(done int)) ([][]float32, error) {
	docs := 0
	for _, list := range lists {
		docs += len(list.Docs)
	}
	size := ceilDiv(p.Model.Device.Batch(cpuScoringDocs, gpuScoringDocs)*len(lists), max(docs, 1))
	scores := make([][]float32, 0, len(lists))
	err := tensor.InBatches(len(lists), size, func(from, to int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		var flat []float32
		if err := tensor.Run(func() error { flat = p.LogProbs(unzip(lists[from:to])).Floats(); return nil }); err != nil {
			return err
		}
		for _, list := range lists[from:to] {
			scores, flat = append(scores, flat[:len(list.Docs)]), flat[len(list.Docs):]
		}
		if progress != nil {
			progress(to)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return scores, nil
}

// ScoreReference fills in the lists' reference log-probabilities.
func ScoreReference(ctx context.Context, reference policy.Policy, lists []List, progress func(done int)) error {
	scores, err := Score(ctx, reference, lists, progress)
	for i, score := range scores {
		lists[i].Reference = score
	}
	return err
}

// Drift is the mean KL(π_ref ‖ π) in nats, over each list's documents and one more outcome: anything
// else. Without that one it would not show probability that has left the list.
func Drift(lists []List, scores [][]float32) float64 {
	const leastRest = 1e-5 // fp32 log-probabilities cannot tell less from none
	total := 0.0
	for i, list := range lists {
		restThen, restNow := 1.0, 1.0
		for j, logProb := range list.Reference {
			then, now := float64(logProb), float64(scores[i][j])
			total += math.Exp(then) * (then - now)
			restThen, restNow = restThen-math.Exp(then), restNow-math.Exp(now)
		}
		restThen, restNow = max(restThen, leastRest), max(restNow, leastRest)
		total += restThen * math.Log(restThen/restNow)
	}
	return max(0, total/float64(len(lists)))
}
