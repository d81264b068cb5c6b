package encoder

import (
	"context"

	"ddro/engine/config"
	"ddro/engine/sentence"
	"ddro/engine/team"
)

const embedding team.Job[Origin, passage, []float32] = "embedding"

// An Origin is what another process needs to open the same encoder.
type Origin struct {
	Dir       string
	LowerCase bool
}

// A passage is one process's part of some texts.
type passage struct {
	Role  sentence.Role
	Texts []string
}

// Share gives an encoder whose work is split over the context's team, if it has one. Closing it leaves e open.
func Share(ctx context.Context, e Encoder) (Encoder, error) {
	job, err := embedding.Start(ctx, e.Origin(), work(e))
	return shared{e, job}, err
}

// Offer is the other side of Share.
func Offer(hardware config.Config, cacheDir string) team.Offer {
	return embedding.Offer(func(_ context.Context, origin Origin) (_ team.Work[passage, []float32], free func(), err error) {
		e, err := Open(origin.Dir, Options{Hardware: hardware, LowerCase: origin.LowerCase, Cache: cacheDir})
		if err != nil {
			return nil, nil, err
		}
		return work(e), e.Close, nil
	})
}

func work(e Encoder) team.Work[passage, []float32] {
	return func(ctx context.Context, p passage) ([]float32, error) { return e.Encode(ctx, p.Role, p.Texts) }
}

type shared struct {
	Encoder
	job *team.Shared[passage, []float32]
}

func (s shared) Encode(ctx context.Context, role sentence.Role, texts []string) (vectors []float32, err error) {
	ask := func(texts []string) passage { return passage{role, texts} }
	err = team.Deal(ctx, s.job, texts, len(texts), ask, func(more []float32) { vectors = append(vectors, more...) })
	return vectors, err
}

func (s shared) Close() { s.job.Close() }
