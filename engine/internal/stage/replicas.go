package stage

import (
	"cmp"
	"context"
	"os"
	"slices"

	"ddro/engine/internal/models"
	"ddro/engine/policy"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/engine/team"
	"ddro/engine/train"
)

// A process scores about this many lists before the first hears from it.
const listsAtOnce = 256

// replicas is the first process's hold on every copy of a model, of which its own may be the only one.
type replicas struct {
	*team.Shared[request, response]
	own *train.Optimiser
}

// replicate has the other processes, if there are any, load the model of a run that is in a folder.
func (a *attempt) replicate(ctx context.Context, own *train.Optimiser, of *run.Run, dir string, resumes bool) (replicas, error) {
	setup := replicaSetup{Run: a.run.ID, Of: of.ID, Dir: dir, Resumes: resumes, Hardware: models.Hardware(a.trainer.Today())}
	shared, err := replicating.Start(ctx, setup, a.newReplica(team.From(ctx), own).do)
	return replicas{shared, own}, err
}

// replicateStart is replicate for the model that an attempt begins with.
func (a *attempt) replicateStart(ctx context.Context, own *train.Optimiser) (replicas, error) {
	t := team.From(ctx)
	if latest, resuming := a.run.Latest(); resuming || t == nil {
		return a.replicate(ctx, own, a.run, latest.Dir, resuming)
	}
	dir, err := t.Scratch()
	if err != nil {
		return replicas{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := own.Policy.Model.Save(dir); err != nil {
		return replicas{}, err
	}
	return a.replicate(ctx, own, a.run, dir, false)
}

// scoreByReference is train.Score for the parent's best checkpoint, which this process has loaded.
func (a *attempt) scoreByReference(ctx context.Context, parent *run.Run, reference policy.Policy, lists []train.List, progress func(done int)) ([][]float32, error) {
	best, _ := parent.Best()
	r, err := a.replicate(ctx, &train.Optimiser{Policy: reference}, parent, best.Dir, false)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.score(ctx, lists, progress)
}

// step is train.Optimiser.Step over them all. It gives context.Canceled only if it has changed no weight.
func (r replicas) step(ctx context.Context, step int, batch train.Batch) (map[string]float64, error) {
	var requests []request
	for _, span := range batch.Spans(r.Processes()) {
		requests = append(requests, request{Backward: &backwardRequest{step, r.own.MicroBatch, batch.Material, span}})
	}
	responses, err := r.Each(ctx, requests)
	if err != nil {
		return nil, err
	}
	var whole train.Share
	for _, done := range responses {
		whole.Loss, whole.LogProbs = whole.Loss+done.Share.Loss, append(whole.LogProbs, done.Share.LogProbs...)
		if done.MicroBatch > 0 {
			r.own.MicroBatch = min(cmp.Or(r.own.MicroBatch, done.MicroBatch), done.MicroBatch)
		}
	}
	responses, err = r.Each(ctx, slices.Repeat([]request{{Apply: &applyRequest{step, batch.Rate}}}, r.Processes()))
	if err != nil {
		return nil, cmp.Or(team.From(ctx).Lost(), err)
	}
	return batch.Values(whole, responses[0].Norm), nil
}

func (r replicas) search(ctx context.Context, inputs [][]int32, options search.Options) (answers []search.Answer, err error) {
	ask := func(inputs [][]int32) request { return request{Search: &searchRequest{inputs, options}} }
	err = team.Deal(ctx, r.Shared, inputs, policy.QueriesAtOnce(r.own.Policy.Model.Device, options), ask, func(done response) {
		answers = append(answers, done.Answers...)
	})
	return answers, err
}

// score is train.Score over them all.
func (r replicas) score(ctx context.Context, lists []train.List, progress func(done int)) (scores [][]float32, err error) {
	if r.Processes() == 1 {
		return train.Score(ctx, r.own.Policy, lists, progress)
	}
	ask := func(lists []train.List) request { return request{Score: lists} }
	err = team.Deal(ctx, r.Shared, lists, listsAtOnce, ask, func(done response) {
		scores = append(scores, done.Scores...)
		if progress != nil {
			progress(len(scores))
		}
	})
	return scores, err
}
