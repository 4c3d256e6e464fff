package main

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// In counterK, 3 goroutines each make K locked increments. In sleepK they sleep before each.
func TestBubbles(t *testing.T) {
	workload := flag.Arg(0)
	sleeps := strings.HasPrefix(workload, "sleep")
	rounds := must(strconv.Atoi(strings.TrimLeft(workload, "counterslp")))
	n := must(strconv.Atoi(flag.Arg(2)))
	runtime.GOMAXPROCS(1)
	start := time.Now()
	for range n {
		synctest.Test(t, func(t *testing.T) {
			var mutex sync.Mutex
			var all sync.WaitGroup
			count := 0
			for id := range 3 {
				all.Go(func() {
					for range rounds {
						if sleeps {
							time.Sleep(time.Duration(id+1) * time.Second)
						}
						mutex.Lock()
						count++
						mutex.Unlock()
					}
				})
			}
			all.Wait()
			if count != 3*rounds {
				t.Fatal(count)
			}
		})
	}
	fmt.Printf("synctest %s 1 %.2f ksched/s\n", workload, float64(n)/time.Since(start).Seconds()/1e3)
	os.Exit(0)
}
