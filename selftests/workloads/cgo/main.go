// SPDX-License-Identifier: GPL-2.0-only

// Go calls C, which calls back into Go, and that calls C again. It also has the runtime do some work.
package main

// extern int c_rounds;
// void c_stop(void);
// void c_outer(void);
// void c_hot(void);
import "C"
import (
	"os"
	"runtime"
	"time"
)

var sink int
var trace [4096]byte

//go:noinline
func hot() {
	for round := 0; round < int(C.c_rounds); round++ {
		sink += round
	}
}

// It makes the goroutine's stack grow, and so move, while C code is waiting on it.
//
//go:noinline
func grow(depth int) {
	var pad [128]int

	if depth > 0 {
		grow(depth - 1)
	}
	sink += pad[depth%len(pad)]
}

//export callback
func callback() {
	grow(50)
	hot()
	C.c_hot()
}

//go:noinline
func work(done chan<- bool) {
	C.c_outer()
	// The runtime formats this on the thread's own stack.
	for round := 0; round < 4; round++ {
		runtime.Stack(trace[:], true)
	}
	done <- true
}

// A tracer follows only the first thread.
func init() {
	if len(os.Args) > 1 {
		runtime.LockOSThread()
	}
}

// The first stop holds the other threads for good. If the runtime still needs one of them, as for a
// preemption that it has asked for, the second never comes. A tracer steps from there to the third.
func stepped() {
	C.c_rounds = 2
	runtime.Gosched()
	C.c_stop()
	grow(0)
	C.c_stop()
	C.c_outer()
	runtime.Stack(trace[:], false)
	C.c_stop()
}

// Each new goroutine starts with a small stack.
func main() {
	if len(os.Args) > 1 {
		stepped()
		return
	}

	done := make(chan bool)
	for start, round := time.Now(), 0; time.Since(start) < time.Second || round < 100; round++ {
		go work(done)
		<-done
	}
}
