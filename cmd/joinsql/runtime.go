package main

import (
	"errors"
	"os"
	"runtime/debug"
	"runtime/pprof"
)

// profileVariable names a file for a CPU profile.
const profileVariable = "JOINSQL_CPUPROFILE"

// maxBallast is the garbage that may pile up on top of what the collector allows anyway.
const maxBallast = 64 << 20

// ballast makes the heap look larger than it is, so that a short query ends
// before the first collection. It is never touched, and so takes no memory.
var ballast []byte

// paceCollector suits the garbage collector to a limit on the process, unless the user has tuned it.
func paceCollector(limit int64) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	percent := debug.SetGCPercent(-1) // or the ballast itself would start a collection
	ballast = make([]byte, min(maxBallast, limit/32))
	debug.SetGCPercent(percent)
}

func profiled(f func() error) error {
	path := os.Getenv(profileVariable)
	if path == "" {
		return f()
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if err = pprof.StartCPUProfile(file); err == nil {
		err = f()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}
