package stage

import (
	"context"
	"fmt"

	"ddro/engine/internal/models"
	"ddro/engine/internal/prepared"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/engine/team"
	"ddro/engine/train"
)

// replicating has every process hold a copy of one model. The copies stay equal, since each takes the same steps.
const replicating team.Job[replicaSetup, request, response] = "training"

type replicaSetup struct {
	Run      string // the ID of the run that is being trained
	Of       string // and of the run that the model belongs to: that one, or its reference
	Dir      string // the model's folder
	Resumes  bool   // it is a checkpoint with an optimiser's state
	Hardware string
}

// A request has one of its fields set.
type request struct {
	Backward *backwardRequest
	Apply    *applyRequest
	Search   *searchRequest
	Score    []train.List
}

type backwardRequest struct {
	Step, MicroBatch int
	Material         train.Material
	Span             train.Span
}

type applyRequest struct {
	Step int
	Rate float64
}

type searchRequest struct {
	Inputs  [][]int32
	Options search.Options
}

type response struct {
	Share      train.Share
	MicroBatch int // lower than it was asked for, if memory ran out
	Norm       float32
	Answers    []search.Answer
	Scores     [][]float32
}

// A replica is one process's copy.
type replica struct {
	team      *team.Team
	optimiser *train.Optimiser
	run       *run.Run
	docids    *prepared.Docids
	index     *search.Index
}

func (a *attempt) newReplica(t *team.Team, optimiser *train.Optimiser) replica {
	return replica{team: t, optimiser: optimiser, run: a.run, docids: a.docids, index: a.docids.Index(a.trainer.Corpus.Title)}
}

func (r replica) do(ctx context.Context, q request) (done response, err error) {
	o := r.optimiser
	switch {
	case q.Backward != nil:
		o.MicroBatch = q.Backward.MicroBatch
		done.Share, err = o.Backward(q.Backward.Step, q.Backward.Material.Batch(r.docids.Table, r.run.Settings.DDRO), q.Backward.Span)
		done.MicroBatch = o.MicroBatch
	case q.Apply != nil:
		done.Norm, err = o.Apply(q.Apply.Step, q.Apply.Rate, r.team.SumGradients)
		if err != nil {
			r.team.Abandon(err) // the others may be waiting for this one's gradient
		}
	case q.Search != nil:
		done.Answers, err = o.Policy.Search(ctx, r.index, q.Search.Inputs, q.Search.Options, nil)
	default:
		done.Scores, err = train.Score(ctx, o.Policy, q.Score, nil)
	}
	return done, err
}

// offerReplica is how a process other than the first gets its copy.
func (t *Trainer) offerReplica(group *team.Team) team.Offer {
	return replicating.Offer(func(ctx context.Context, setup replicaSetup) (_ team.Work[request, response], free func(), err error) {
		if own := models.Hardware(t.Today()); own != setup.Hardware {
			return nil, nil, fmt.Errorf("it would compute on %s, and the first on %s: set device and precision to what every machine has", own, setup.Hardware)
		}
		a, err := t.assisting(setup.Run)
		if err != nil {
			return nil, nil, err
		}
		a.docids, err = t.Model(a.run).Docids(ctx, nil)
		if err != nil {
			return nil, nil, err
		}
		of, err := t.Catalog.Run(setup.Of)
		if err != nil {
			return nil, nil, err
		}
		model, err := a.load(of, run.Checkpoint{Dir: setup.Dir})
		if err != nil {
			return nil, nil, err
		}
		loop := &train.Trainer{Optimiser: a.newOptimiser(model)}
		free = func() {
			loop.Close()
			model.Close()
		}
		if setup.Resumes {
			if err := loop.Resume(setup.Dir); err != nil {
				free()
				return nil, nil, err
			}
		}
		return a.newReplica(group, &loop.Optimiser).do, free, nil
	})
}
