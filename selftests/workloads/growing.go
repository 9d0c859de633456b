// SPDX-License-Identifier: GPL-2.0-only

// Goroutines whose stacks grow and move in the middle of calls, and which change threads.
package main

import (
	"fmt"
	"runtime"
	"sync"
	"time"
)

//go:noinline
func descend(depth int) int {
	var frame [64]int

	frame[depth%64] = depth
	if depth == 0 {
		time.Sleep(20 * time.Millisecond)
		return 0
	}
	if depth%25 == 0 {
		runtime.Gosched()
	}
	return descend(depth-1) + frame[depth%64]
}

//go:noinline
func fails(request int) int {
	if request%2 == 1 {
		panic(request)
	}
	return request
}

//go:noinline
func recovers(request int) (result int) {
	defer func() {
		if recover() != nil {
			result = -1
		}
	}()
	return fails(request)
}

func main() {
	var group sync.WaitGroup
	var sums [4]int

	for i := range sums {
		group.Add(1)
		go func(i int) {
			defer group.Done()
			sums[i] = descend(99)
			for request := 0; request < 10; request++ {
				sums[i] += recovers(request)
			}
		}(i)
	}
	group.Wait()
	fmt.Println(sums)
}
