// Joinsql runs Spark SQL on local files: from a REPL, a script or the command line.
//
// Run joinsql --help for its flags.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/joinsql/joinsql/internal/shell"
)

// Exit statuses.
const (
	exitOK          = 0
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
	exitClosedPipe  = 141 // as if SIGPIPE had ended the process
)

// usageError is a wrong call.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// errReported is a failure that needs no more words.
var errReported = errors.New("failed")

// stdio is the standard streams.
type stdio struct {
	in       io.Reader
	out, err io.Writer
}

func main() {
	signal.Ignore(syscall.SIGPIPE) // so that a closed pipe is an error, and temporary files are removed
	os.Exit(run(os.Args[1:], stdio{os.Stdin, os.Stdout, os.Stderr}))
}

func run(args []string, std stdio) int {
	err := profiled(func() error {
		if len(args) > 0 && args[0] == testCommandName {
			return new(testCommand).run(args[1:], std)
		}
		return new(sqlCommand).run(args, std)
	})
	switch {
	case err == nil || errors.Is(err, pflag.ErrHelp):
		return exitOK
	case errors.Is(err, errReported):
		return exitFailed
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(std.err, "Cancelled")
		return exitInterrupted
	case shell.IsClosedPipe(err):
		return exitClosedPipe
	}
	shell.Report(std.err, err)
	if errors.As(err, new(usageError)) {
		return exitUsage
	}
	return exitFailed
}

// interruptible returns a context that the first Ctrl-C cancels. The second ends the process.
func interruptible() (context.Context, func()) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
