package team

import (
	"context"
	"fmt"
)

// An Offer is a process's way of getting ready for one kind of job.
type Offer struct {
	name  string
	ready func(ctx context.Context, setup []byte) (hand, error)
}

// A hand is a job in progress, in a process other than the first.
type hand struct {
	work Work[[]byte, []byte]
	free func()
}

// Offer is for Serve. ready gives the work, and what frees all that it holds.
func (j Job[Setup, Part, Result]) Offer(ready func(context.Context, Setup) (work Work[Part, Result], free func(), err error)) Offer {
	return Offer{string(j), func(ctx context.Context, body []byte) (hand, error) {
		setup, err := decode[Setup](body)
		if err != nil {
			return hand{}, err
		}
		work, free, err := ready(ctx, setup)
		return hand{work.encoded, free}, err
	}}
}

func (w Work[Part, Result]) encoded(ctx context.Context, body []byte) ([]byte, error) {
	part, err := decode[Part](body)
	if err != nil {
		return nil, err
	}
	result, err := w(ctx, part)
	if err != nil {
		return nil, err
	}
	return encode(result)
}

// Serve is the life of any process but the first: it does as it is told, until it is dismissed or the team is lost.
func (t *Team) Serve(offers ...Offer) error {
	hands := map[int]hand{}
	for !t.dismissed.Load() {
		o, err := receive[order](t, 0)
		if err != nil {
			break
		}
		var r reply
		if r.Body, err = t.obey(o, offers, hands); err != nil {
			r.Failure = err.Error()
		}
		if t.send(0, r) != nil {
			break
		}
	}
	<-t.ended.Done()
	return t.Lost()
}

func (t *Team) obey(o order, offers []Offer, hands map[int]hand) ([]byte, error) {
	switch o.Verb {
	case start:
		for _, offer := range offers {
			if offer.name == o.Name {
				h, err := offer.ready(t.ended, o.Body)
				if err == nil {
					hands[o.Job] = h
				}
				return nil, err
			}
		}
		return nil, fmt.Errorf("it knows nothing of %s: every process must run the same ddro", o.Name)
	case perform:
		return hands[o.Job].work(t.ended, o.Body)
	case finish:
		if h, started := hands[o.Job]; started {
			h.free()
			delete(hands, o.Job)
		}
	case dismiss:
		t.dismissed.Store(true)
	}
	return nil, nil
}
