// SPDX-License-Identifier: GPL-2.0-only

// Has Go's own runtime write the profiles cpu.pprof and heap.pprof of this program.
package main

import (
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"syscall"
)

var kept [][]byte

func cpuTime() int64 {
	var usage syscall.Rusage

	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return usage.Utime.Nano()
}

func spin() {
	for end := cpuTime() + 300e6; cpuTime() < end; {
		for i := 0; i < 1e6; i++ {
		}
	}
}

func allocate() {
	for i := 0; i < 40; i++ {
		kept = append(kept[:i/2], make([]byte, 1<<20))
	}
}

func create(name string) *os.File {
	file, err := os.Create(name)
	if err != nil {
		log.Fatal(err)
	}
	return file
}

func main() {
	pprof.StartCPUProfile(create("cpu.pprof"))
	spin()
	pprof.StopCPUProfile()
	allocate()
	runtime.GC()
	pprof.WriteHeapProfile(create("heap.pprof"))
}
