package engine

import (
	"context"
	"sync"
)

// calls tracks those that use a workspace's models or mapped files, so that Close frees nothing under one.
type calls struct {
	closing context.Context
	cancel  context.CancelFunc
	mutex   sync.Mutex // orders a call's start against the cancelling
	running sync.WaitGroup
	freed   sync.Once
}

func newCalls() *calls {
	c := &calls{}
	c.closing, c.cancel = context.WithCancel(context.Background())
	return c
}

// run does some work with a context that Close ends, unless the workspace is closed already.
func (c *calls) run(ctx context.Context, work func(context.Context) error) error {
	c.mutex.Lock()
	if c.closing.Err() != nil {
		c.mutex.Unlock()
		return ErrClosed
	}
	c.running.Add(1)
	c.mutex.Unlock()
	defer c.running.Done()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.closing, cancel)()
	return work(ctx)
}

// whileOpen is run for work that has a result.
func whileOpen[T any](ctx context.Context, c *calls, work func(context.Context) (T, error)) (result T, err error) {
	err = c.run(ctx, func(ctx context.Context) error {
		result, err = work(ctx)
		return err
	})
	return result, err
}

// close calls free once, when the last call has returned.
func (c *calls) close(free func() error) (err error) {
	c.mutex.Lock()
	c.cancel()
	c.mutex.Unlock()
	c.running.Wait()
	c.freed.Do(func() { err = free() })
	return err
}
