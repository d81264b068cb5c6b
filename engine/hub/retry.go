package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// As in huggingface_hub, the pauses between six attempts double from one second to eight.
const (
	attempts    = 6
	longestWait = 11 * time.Minute // two of the hub's five-minute rate-limit windows
)

var firstPause = time.Second

// A transient error is worth another attempt.
type transient struct {
	error
	wait time.Duration // that the server asked for, or 0
}

func (t transient) Unwrap() []error {
	if t.wait == 0 {
		return []error{t.error}
	}
	return []error{t.error, &backoff.RetryAfterError{Duration: t.wait}}
}

func isTransient(err error) bool {
	_, ok := errors.AsType[transient](err)
	return ok
}

// retry repeats an attempt on a file while it fails with a transient error.
func (c *client) retry(ctx context.Context, name string, attempt func() error) error {
	once := func() (struct{}, error) {
		err := attempt()
		if !isTransient(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}
	announce := func(err error, wait time.Duration) {
		if _, asked := errors.AsType[*backoff.RetryAfterError](err); asked {
			c.progress(fmt.Sprintf("%s in %v, as the hub asks", name, wait.Round(time.Second)), 0, 0)
		}
	}
	pauses := &backoff.ExponentialBackOff{InitialInterval: firstPause, Multiplier: 2, MaxInterval: 8 * firstPause, RandomizationFactor: 0.1}
	_, err := backoff.Retry(ctx, once, backoff.WithBackOff(pauses), backoff.WithMaxTries(attempts),
		backoff.WithMaxElapsedTime(longestWait), backoff.WithNotify(announce))
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// spentLimit matches a RateLimit header with no requests remaining, such as "resolvers";r=0;t=55.
var spentLimit = regexp.MustCompile(`;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+)`)

// requestedWait is how long a busy server asks to be left alone, or 0 if it does not say.
func requestedWait(response *http.Response) time.Duration {
	text := response.Header.Get("Retry-After")
	if limit := spentLimit.FindStringSubmatch(response.Header.Get("RateLimit")); limit != nil && response.StatusCode == http.StatusTooManyRequests {
		text = limit[1]
	}
	// The extra pause covers the server's rounding down to whole seconds.
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return time.Duration(seconds)*time.Second + firstPause
	}
	if date, err := http.ParseTime(text); err == nil {
		return max(time.Until(date), 0) + firstPause
	}
	return 0
}
