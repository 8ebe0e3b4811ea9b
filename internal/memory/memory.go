// Package memory finds how much memory a process may use, and keeps the garbage collector near what it needs.
package memory

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Available is the container's limit, or the machine's memory if that is less.
func Available() uint64 {
	least := uint64(math.MaxInt64)
	for _, find := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if limit, err := find(); err == nil {
			least = min(least, limit)
		}
	}
	return least
}

// Pace lets garbage grow to a tenth of the live heap or 32 MiB, whichever is more, unless GOGC is set. Go's default
// would double the size of a node, whose heap is large, has no pointers, and so is cheap to collect.
func Pace() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const headroom, smallestHeap = 32 << 20, 4 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(100*headroom/max(live[0].Value.Uint64(), smallestHeap), 10)))
	runtime.AddCleanup(new([64]byte), func(struct{}) { Pace() }, struct{}{}) // after the next collection
}
