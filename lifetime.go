package joinsql

import (
	"context"
	"sync"
)

// lifetime lets Close cancel the calls that are under way, and wait for them.
type lifetime struct {
	ctx    context.Context
	cancel func()
	calls  sync.WaitGroup

	mu    sync.Mutex
	ended bool
}

func newLifetime(parent context.Context) *lifetime {
	ctx, cancel := context.WithCancel(parent)
	return &lifetime{ctx: ctx, cancel: cancel}
}

// enter starts a call, which must run under the context returned and then call done.
func (l *lifetime) enter(ctx context.Context) (_ context.Context, done func(), _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx.Err() != nil {
		return nil, nil, ErrClosed
	}
	l.calls.Add(1)
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(l.ctx, cancel)
	return ctx, func() {
		stop()
		cancel()
		l.calls.Done()
	}, nil
}

// end cancels every call and waits for them. It returns true to its first caller only.
func (l *lifetime) end() (first bool) {
	l.mu.Lock()
	first, l.ended = !l.ended, true
	l.cancel()
	l.mu.Unlock()
	l.calls.Wait()
	return first
}
