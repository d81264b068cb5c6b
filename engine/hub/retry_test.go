package hub

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestABusyHubIsAskedAgain(t *testing.T) {
	for _, status := range []int{408, 429, 500, 503} {
		s := newStandIn(t, smallModel())
		failures := attempts - 1
		s.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			if failures == 0 {
				return false
			}
			failures--
			w.WriteHeader(status)
			return true
		}
		fetch(t)
	}
}

// The clock in a synctest bubble is simulated, so the waits are exact and take no time.
func TestWaitsAreThoseThatTheHubAsksFor(t *testing.T) {
	c, err := newClient(repository{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		status      int
		header      http.Header
		least, most time.Duration
	}{
		{503, nil, 900 * time.Millisecond, 1100 * time.Millisecond},
		{503, http.Header{"Retry-After": {"90"}}, 90 * time.Second, 91 * time.Second},
		{503, http.Header{"Retry-After": {"Sat, 01 Jan 2000 00:02:00 GMT"}}, 120 * time.Second, 121 * time.Second},
		{429, http.Header{"Retry-After": {"5"}, "Ratelimit": {`"resolvers";r=0;t=280`}}, 280 * time.Second, 281 * time.Second},
		{429, http.Header{"Retry-After": {"5"}, "Ratelimit": {`"resolvers";r=10;t=280`}}, 5 * time.Second, 6 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			start, answers := time.Now(), []error{c.refusal(&http.Response{StatusCode: test.status, Header: test.header}), nil}
			err := c.retry(t.Context(), "file", func() error {
				answer := answers[0]
				answers = slices.Delete(answers, 0, 1)
				return answer
			})
			if waited := time.Since(start); err != nil || waited < test.least || waited > test.most {
				t.Errorf("%d %v: waited %v, %v", test.status, test.header, waited, err)
			}
		})
	}
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := c.retry(ctx, "file", func() error { return transient{errors.New("busy"), time.Minute} })
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a cancelled wait gave %v", err)
		}
	})
}
