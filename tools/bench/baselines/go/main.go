// Usage: go WORKLOAD THREADS N
package main

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync"
	"time"
)

const producers, faninCapacity = 100, 1024

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func fanin(n int) (float64, string) {
	channel, start := make(chan int, faninCapacity), time.Now()
	var all sync.WaitGroup
	all.Go(func() {
		for range n {
			<-channel
		}
	})
	for range producers {
		all.Go(func() {
			for i := range n / producers {
				channel <- i
			}
		})
	}
	all.Wait()
	return float64(n) * 1e3 / float64(time.Since(start)), "Mmsg/s"
}

func residentBytes() int {
	var size, pages int
	must(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &size, &pages))
	return pages * os.Getpagesize()
}

func idle(n int) (float64, string) {
	never, before := make(chan int), residentBytes()
	var started sync.WaitGroup
	started.Add(n)
	for range n {
		go func() { started.Done(); <-never }()
	}
	started.Wait()
	return float64(residentBytes()-before) / float64(n), "B"
}

func main() {
	workloads := map[string]func(int) (float64, string){"fanin": fanin, "idle1m": idle}
	if len(os.Args) != 4 || workloads[os.Args[1]] == nil {
		log.Fatal("usage: go fanin|idle1m THREADS N")
	}
	runtime.GOMAXPROCS(must(strconv.Atoi(os.Args[2])))
	debug.SetGCPercent(400)
	value, unit := workloads[os.Args[1]](must(strconv.Atoi(os.Args[3])))
	fmt.Printf("go %s %s %.2f %s\n", os.Args[1], os.Args[2], value, unit)
}
