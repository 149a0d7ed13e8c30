//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const (
	makeTables = "CREATE TABLE t AS SELECT 1 AS a; CREATE TEMPORARY TABLE u AS SELECT 2 AS b;"
	flood      = "SELECT * FROM range(100000000000000)"
)

// withTemporaryFolder returns a run of joinsql that keeps nothing, and has its temporary files in tmp.
func withTemporaryFolder(t *testing.T, tmp string, args ...string) *exec.Cmd {
	cmd := child(t, t.TempDir(), append(args, "--warehouse", ":memory:")...)
	cmd.Env = append(cmd.Env, "TMPDIR="+tmp, "NO_COLOR=1")
	return cmd
}

// startBusy returns once a script has made three temporary folders, and is about to run its last statement.
func startBusy(t *testing.T, tmp, last string) (cmd *exec.Cmd, closeOutput func() error) {
	t.Helper()
	cmd = withTemporaryFolder(t, tmp, "s=-", "-e", makeTables+"SELECT 1 AS ready;"+last)
	cmd.Stdin = strings.NewReader("n\n1\n")
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stdout); lines.Text() != "1" || last == flood; {
		if !lines.Scan() {
			t.Fatal("the script ended early")
		} else if lines.Text() == "id" {
			break
		}
	}
	wantEntries(t, tmp, 3)
	return cmd, stdout.Close
}

func wantEntries(t *testing.T, folder string, want int) {
	t.Helper()
	if entries, err := os.ReadDir(folder); len(entries) != want || err != nil {
		t.Errorf("got %v, %v; want %d entries", entries, err, want)
	}
}

func wantExit(t *testing.T, cmd *exec.Cmd, status int) {
	t.Helper()
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != status {
		t.Errorf("got %v, want status %d", err, status)
	}
}

func send(t *testing.T, cmd *exec.Cmd, s syscall.Signal) {
	t.Helper()
	if err := cmd.Process.Signal(s); err != nil {
		t.Fatal(err)
	}
}

func TestSignalsLeaveNoTemporaryFiles(t *testing.T) {
	for name, c := range map[string]struct {
		signal syscall.Signal
		last   string
		status int
	}{
		"interrupt":             {syscall.SIGINT, endless, 130},
		"terminate":             {syscall.SIGTERM, endless, 143},
		"output that is unread": {syscall.SIGTERM, flood, 143},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tmp := t.TempDir()
			cmd, _ := startBusy(t, tmp, c.last)
			send(t, cmd, c.signal)
			wantExit(t, cmd, c.status)
			wantEntries(t, tmp, 0)
		})
	}
}

func TestClosedPipeLeavesNoTemporaryFiles(t *testing.T) {
	tmp := t.TempDir()
	cmd, closeOutput := startBusy(t, tmp, flood)
	if err := closeOutput(); err != nil {
		t.Fatal(err)
	}
	wantExit(t, cmd, exitClosedPipe)
	wantEntries(t, tmp, 0)
}

func TestSignalsEndTheREPL(t *testing.T) {
	for s, status := range map[syscall.Signal]int{syscall.SIGTERM: 143, syscall.SIGHUP: 129} {
		if signal.Ignored(s) { // as under nohup, and then the child ignores it too
			continue
		}
		tmp := t.TempDir()
		term := startTerminal(t, withTemporaryFolder(t, tmp))
		term.shows("CREATE TABLE t AS SELECT 1 AS a;")
		term.expect("joinsql> ")
		wantEntries(t, tmp, 1)
		send(t, term.cmd, s)
		wantExit(t, term.cmd, status)
		wantEntries(t, tmp, 0)
	}
}

func TestTheNextRunClearsWhatAKillLeaves(t *testing.T) {
	tmp := t.TempDir()
	next := func() {
		if out, err := withTemporaryFolder(t, tmp, "-e", "SELECT 1").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	cmd, _ := startBusy(t, tmp, flood)
	if err := os.MkdirAll(filepath.Join(tmp, "joinsql-scratch-mine", "files"), 0o700); err != nil {
		t.Fatal(err)
	}
	next()
	wantEntries(t, tmp, 4)
	send(t, cmd, syscall.SIGKILL)
	wantExit(t, cmd, -1)
	next()
	wantEntries(t, tmp, 1)
}
