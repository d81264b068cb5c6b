package team

import (
	"context"
	"slices"
)

// A Job names a kind of work that any process can do a part of. Each gets ready from a Setup, and then turns
// parts into results. All three travel by encoding/gob.
type Job[Setup, Part, Result any] string

// Work does one part of a job.
type Work[Part, Result any] func(context.Context, Part) (Result, error)

// Shared is a job that has been started. It is safe for concurrent use.
type Shared[Part, Result any] struct {
	team   *Team // nil for a process on its own
	number int
	own    Work[Part, Result]
}

// Start has the other processes of the context's team, if it has one, get ready. own does this one's parts.
func (j Job[Setup, Part, Result]) Start(ctx context.Context, setup Setup, own Work[Part, Result]) (*Shared[Part, Result], error) {
	t := From(ctx)
	s := &Shared[Part, Result]{team: t, own: own}
	if t == nil {
		return s, nil
	}
	body, err := encode(setup)
	if err != nil {
		return nil, err
	}
	s.number = int(t.jobs.Add(1))
	if _, err := t.exchange(t.toOthers(order{Verb: start, Job: s.number, Name: string(j), Body: body}), nil); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Processes is how many parts can be done at once.
func (s *Shared[Part, Result]) Processes() int { return s.team.Processes() }

// Each gives the first part to this process, the second to the next, and so on. The others do theirs to
// the end whatever becomes of the context, so a part should take seconds at most.
func (s *Shared[Part, Result]) Each(ctx context.Context, parts []Part) ([]Result, error) {
	results := make([]Result, len(parts))
	own := func() (err error) {
		// The others are busy, so a job that this part starts is its own to do.
		results[0], err = s.own(context.WithValue(ctx, teamKey{}, nil), parts[0])
		return err
	}
	if len(parts) == 0 {
		return nil, nil
	}
	if len(parts) == 1 {
		return results, own()
	}
	var orders []order
	for _, part := range parts[1:] {
		body, err := encode(part)
		if err != nil {
			return nil, err
		}
		orders = append(orders, order{Verb: perform, Job: s.number, Body: body})
	}
	bodies, err := s.team.exchange(orders, own)
	for i := 0; i < len(bodies) && err == nil; i++ {
		results[i+1], err = decode[Result](bodies[i])
	}
	return results, err
}

// Close has the others free what they hold for the job.
func (s *Shared[Part, Result]) Close() {
	if s.team != nil {
		_, _ = s.team.exchange(s.team.toOthers(order{Verb: finish, Job: s.number}), nil) // a loss ends the context
	}
}

// Deal has all the processes work through some items, at most `most` each at a time. It makes their
// parts with ask, and gives use the results in order.
func Deal[Item, Part, Result any](ctx context.Context, s *Shared[Part, Result], items []Item, most int, ask func([]Item) Part, use func(Result)) error {
	n := s.Processes()
	for round := range slices.Chunk(items, max(1, most)*n) {
		var parts []Part
		for some := range slices.Chunk(round, (len(round)+n-1)/n) {
			parts = append(parts, ask(some))
		}
		results, err := s.Each(ctx, parts)
		if err != nil {
			return err
		}
		for _, result := range results {
			use(result)
		}
	}
	return nil
}
