package pipeline

import (
	"context"
	"errors"
	"runtime"
	"testing"

	"github.com/joinsql/joinsql/internal/memory"
	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// counting emits 0, 1, 2 ... one row to a batch, from tasks of ten batches.
func counting(s *Scheduler, emit Emit) error {
	return s.Parallel(50, func(e *Executor, task int) error {
		b := vector.NewBatch([]types.Type{types.BigInt})
		for i := range 10 {
			b.Reset(1)
			b.Columns[0].SetInt(0, int64(10*task+i))
			if err := emit(e, b); err != nil {
				return err
			}
			runtime.Gosched()
		}
		return nil
	})
}

func TestOrderedKeepsTheOrderOfTasks(t *testing.T) {
	for _, limit := range []int64{1, 1 << 30} { // without and with room for a backlog
		q, next := &Query{Executors: 4, Memory: memory.NewPool(limit).NewAccount()}, int64(0)
		err := counting(NewScheduler(t.Context(), 4), Ordered(q, func(_ *Executor, b *vector.Batch) error {
			if got := b.Columns[0].Int(0); got != next {
				t.Errorf("got row %d, want %d", got, next)
			}
			next++
			return nil
		}))
		if err != nil || next != 500 {
			t.Errorf("%d rows and error %v", next, err)
		}
	}
}

func TestFailureWakesWaitingTasks(t *testing.T) {
	q, failure := &Query{Executors: 4, Memory: memory.NewPool(1).NewAccount()}, errors.New("full")
	err := counting(NewScheduler(t.Context(), 4), Ordered(q, func(*Executor, *vector.Batch) error { return failure }))
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}

func TestPanicBecomesAnError(t *testing.T) {
	err := counting(NewScheduler(t.Context(), 4), func(*Executor, *vector.Batch) error { panic("bug") })
	if sqlerr.ClassOf(err) != sqlerr.Internal {
		t.Errorf("got %v", err)
	}
}

func TestCancellingStartsNoMoreTasks(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	batches := 0
	err := counting(NewScheduler(ctx, 1), func(*Executor, *vector.Batch) error {
		batches++
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) || batches != 10 {
		t.Errorf("%d batches and error %v", batches, err)
	}
}
