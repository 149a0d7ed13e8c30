package robust

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// openFiles returns the descriptors of a process whose files are under a folder, as paths in /proc.
func openFiles(process, folder string) (descriptors []string) {
	all, _ := filepath.Glob("/proc/" + process + "/fd/*") // the pattern is well formed
	for _, descriptor := range all {
		if target, err := os.Readlink(descriptor); err == nil && strings.HasPrefix(target, folder) {
			descriptors = append(descriptors, descriptor)
		}
	}
	return descriptors
}

// strayGoroutine returns the stack of a goroutine that the engine started, if there is one.
func strayGoroutine() []byte {
	stacks := make([]byte, 1<<20)
	for stack := range bytes.SplitSeq(stacks[:runtime.Stack(stacks, true)], []byte("\n\n")) {
		if bytes.Contains(stack, []byte("joinsql/")) && !bytes.Contains(stack, []byte("tests/robust.")) {
			return stack
		}
	}
	return nil
}

// checkNoLeaks fails unless the database is as idle as before its first statement.
func (s *session) checkNoLeaks() {
	s.t.Helper()
	if n := s.db.Reserved(); n != 0 {
		s.t.Errorf("%d bytes are still reserved", n)
	}
	if files := openFiles("self", filepath.Dir(s.spillDir)); len(files) > 0 { // the warehouse is there too
		target, _ := os.Readlink(files[0]) // only for the message
		s.t.Errorf("%d files are still open, such as %s", len(files), target)
	}
	if names, err := os.ReadDir(s.spillDir); err != nil || len(names) > 0 {
		s.t.Errorf("the spill folder holds %v (%v)", names, err)
	}
	// A goroutine that has reported its end may take a moment to go.
	for tries := 0; strayGoroutine() != nil; tries++ {
		if tries == 10_000 {
			s.t.Fatalf("a goroutine is left:\n%s", strayGoroutine())
		}
		time.Sleep(time.Millisecond)
	}
}
