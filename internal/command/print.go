package command

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/display"
)

// print writes a command's result: the value with --json, and else what forPeople writes.
func (a *app) print(value any, forPeople func(w io.Writer) error) error {
	out := bufio.NewWriter(a.stdout)
	if !a.json {
		return errors.Join(forPeople(out), out.Flush())
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return errors.Join(encoder.Encode(value), out.Flush())
}

// warn tells the user something beside the result.
func (a *app) warn(format string, args ...any) {
	fmt.Fprintln(a.stderr, "hopctl:", display.Plain(fmt.Sprintf(format, args...)))
}

// trafficJSON is what passed between partitions.
type trafficJSON struct {
	Rounds   uint64 `json:"rounds"`
	Messages uint64 `json:"messages"`
	Bytes    uint64 `json:"bytes"`
}

// costJSON is the fields that every command that runs on the nodes prints.
type costJSON struct {
	Seed       uint64      `json:"seed"`
	Seconds    float64     `json:"seconds"`
	Partitions uint32      `json:"partitions"`
	Traffic    trafficJSON `json:"traffic"`
}

func (a *app) cost(summary *client.Summary) costJSON {
	t := summary.GetTraffic()
	return costJSON{a.seed, summary.GetSeconds(), summary.GetPartitions(), trafficJSON{t.GetRounds(), t.GetMessages(), t.GetBytes()}}
}

// writeCost is the last line of such a command's output for people.
func (a *app) writeCost(w io.Writer, cost costJSON) {
	fmt.Fprintf(w, "Took %s on %s, with seed %d", humanize.SIWithDigits(cost.Seconds, 1, "s"), a.where(), cost.Seed)
	if t := cost.Traffic; t.Messages > 0 {
		fmt.Fprintf(w, "; %s sent %s in %s", count(int(cost.Partitions), "partition"), count(int(t.Messages), "message"), count(int(t.Rounds), "round"))
	}
	fmt.Fprintln(w, ".")
}

// count is a number with its noun.
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// tallies lists counts, the largest first.
func tallies(counts map[string]int) string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	for k, name := range names {
		names[k] = fmt.Sprintf("%d %s", counts[name], name)
	}
	return strings.Join(names, ", ")
}
