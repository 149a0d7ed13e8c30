// Command measure runs a program and writes what it used to file descriptor 3: wall and
// CPU nanoseconds, then peak resident bytes.
//
//	measure TIMEOUT PROGRAM [ARG...]
//
// The exit status is 124 if the program is killed at the timeout.
//
// It is a program of its own because Linux starts a child's peak memory at its parent's:
// only a parent this small leaves the figure to the child.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func main() {
	if err := measure(os.Args[1:], os.NewFile(3, "usage")); err != nil {
		if errors.Is(err, context.DeadlineExceeded) {
			os.Exit(124)
		}
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func measure(args []string, report *os.File) error {
	if len(args) < 2 {
		return errors.New("usage: measure TIMEOUT PROGRAM [ARG...]")
	}
	timeout, err := time.ParseDuration(args[0])
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, args[1], args[2:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr

	start := time.Now()
	err = cmd.Run()
	wall := time.Since(start)
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	state := cmd.ProcessState
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" { // macOS counts bytes, the others kibibytes
		peak *= 1024
	}
	_, err = fmt.Fprintf(report, "%d %d %d\n", wall, state.UserTime()+state.SystemTime(), peak)
	return err
}
