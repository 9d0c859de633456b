// SPDX-License-Identifier: GPL-2.0-only

// main > a > b > hot, in the first goroutine and in another.
package main

import "time"

var sink int

//go:noinline
func hot() {
	for round := 0; round < 100000; round++ {
		sink += round
	}
}

//go:noinline
func b() { hot() }

//go:noinline
func a() { b() }

//go:noinline
func work(done chan<- bool) {
	for start := time.Now(); time.Since(start) < 600*time.Millisecond; {
		a()
	}
	done <- true
}

func main() {
	done := make(chan bool, 2)
	go work(done)
	work(done)
	<-done
	<-done
}
