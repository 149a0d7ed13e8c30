package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/joinsql/joinsql/internal/scratch"
)

// patience is how long a signalled command gets to wind up. It may be stuck in a write that nobody reads.
const patience = 3 * time.Second

// signalled is the end of a command by a signal.
type signalled syscall.Signal

func (s signalled) Error() string { return syscall.Signal(s).String() }

// status is what a shell reports of a process that the signal killed.
func (s signalled) status() int { return 128 + int(s) }

// signalWatch cancels a context at the first signal that asks the process to end. At the second, or
// when patience runs out, it removes the temporary files and exits.
type signalWatch struct {
	ctx         context.Context
	signals     chan os.Signal
	interactive atomic.Bool // Ctrl-C is left to the REPL
}

func watchSignals() *signalWatch {
	ctx, cancel := context.WithCancelCause(context.Background())
	w := &signalWatch{ctx: ctx, signals: make(chan os.Signal, 2)}
	signal.Notify(w.signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(w.signals, syscall.SIGHUP)
	}
	go func() {
		defer cancel(nil)
		for s := range w.signals {
			if s != os.Interrupt || !w.interactive.Load() {
				cause := signalled(s.(syscall.Signal))
				cancel(cause)
				w.exitUnlessStopped(cause)
			}
		}
	}()
	return w
}

func (w *signalWatch) exitUnlessStopped(cause signalled) {
	select {
	case _, watching := <-w.signals:
		if !watching {
			return
		}
	case <-time.After(patience):
	}
	scratch.RemoveAll()
	os.Exit(cause.status())
}

// stop ends the watch, and returns the signal if there was one, and otherwise err.
func (w *signalWatch) stop(err error) error {
	if cause, ok := errors.AsType[signalled](context.Cause(w.ctx)); ok {
		err = cause
	}
	signal.Stop(w.signals)
	close(w.signals)
	return err
}
