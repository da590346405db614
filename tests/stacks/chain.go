// SPDX-License-Identifier: GPL-2.0

// A goroutine that runs worker > middle > leaf, while main waits for it.
package main

var sink uint64

//go:noinline
func leaf(x uint64) uint64 {
	for i := 0; i < 200; i++ {
		x = x*3 + 1
	}
	return x
}

//go:noinline
func middle() {
	sink += leaf(sink)
}

func worker(done chan bool) {
	for i := 0; i < 100000; i++ {
		middle()
	}
	done <- true
}

func main() {
	done := make(chan bool)
	go worker(done)
	<-done
}
