package main

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hopnet-project/hopnet/internal/display"
)

func report(out io.Writer, latencies []time.Duration, seconds float64, before, after []usage) error {
	calls := float64(len(latencies))
	slices.Sort(latencies)
	fmt.Fprintf(out, "%.0f right answers in %.1f s: %.0f a second\nlatency:", calls, seconds, calls/seconds)
	for _, percent := range []float64{50, 90, 99, 99.9} {
		fmt.Fprintf(out, " p%g %v,", percent, latencies[int(calls*percent/100)].Round(10*time.Microsecond))
	}
	fmt.Fprintf(out, " most %v\n\n", latencies[len(latencies)-1].Round(10*time.Microsecond))
	table := display.NewTable("process", "CPU µs a call", "resident at start", "at end", "goroutines at start", "at end")
	for k, end := range after {
		table.Add(end.name, int(1e6*(end.cpuSeconds-before[k].cpuSeconds)/calls),
			humanize.IBytes(uint64(before[k].resident)), humanize.IBytes(uint64(end.resident)), int(before[k].goroutines), int(end.goroutines))
	}
	return table.Write(out)
}
