package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// figure is one line of the table. Only work and ours are always there.
type figure struct {
	work     string
	ours     time.Duration
	baseline string
	theirs   time.Duration
	goal     goal
	peak     uint64 // bytes in the largest process
	worse    bool   // whether the answer is right but not as good as the goal asks, so that speed does not count
	notes    []string
}

// goal is what a figure should reach. A zero asks nothing.
type goal struct {
	floor, aim float64 // of the ratio
	time       time.Duration
	memory     uint64
}

func (g goal) String() string {
	var parts []string
	if g.floor > 0 {
		parts = append(parts, fmt.Sprintf("%.2gx", g.floor))
	}
	if g.aim > 0 {
		parts = append(parts, fmt.Sprintf("aim %.2gx", g.aim))
	}
	if g.time > 0 {
		parts = append(parts, formatTime(g.time))
	}
	if g.memory > 0 {
		parts = append(parts, humanize.Bytes(g.memory))
	}
	return strings.Join(parts, ", ")
}

func (f figure) ratio() float64 { return f.theirs.Seconds() / f.ours.Seconds() }

// verdict is empty where there is no goal, or no measurement to hold against it.
func (f figure) verdict() string {
	switch g := f.goal; {
	case g == goal{} || g.floor > 0 && f.theirs == 0 || g.memory > 0 && f.peak == 0:
		return ""
	case f.worse || f.ratio() < g.floor || g.time > 0 && f.ours > g.time || f.peak > g.memory && g.memory > 0:
		return "**no**"
	case g.aim > 0 && f.ratio() >= g.aim:
		return "aim"
	}
	return "yes"
}

var figureColumns = []string{"row", "work", "hopnet", "baseline", "ratio", "goal", "met", "notes"}

func (t *trial) report(f figure) {
	var baseline, ratio string
	if f.theirs > 0 {
		baseline, ratio = f.baseline+": "+formatTime(f.theirs), fmt.Sprintf("%.2fx", f.ratio())
	}
	if f.peak > 0 {
		f.notes = append([]string{"peak " + formatBytes(f.peak)}, f.notes...)
	}
	printCells(t.row, f.work, formatTime(f.ours), baseline, ratio, f.goal.String(), f.verdict(), strings.Join(f.notes, "; "))
}

// formatTime gives three digits.
func formatTime(d time.Duration) string {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return humanize.SIWithDigits(d.Round(unit).Seconds()*(1+1e-9), 2, "s") // the library cuts digits off
}

func comma(n int) string { return humanize.Comma(int64(n)) }

func formatBytes(n uint64) string { return humanize.BytesN(n, 3) }

func printCells(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

func printHeader(names ...string) {
	printCells(names...)
	printCells(slices.Repeat([]string{"---"}, len(names))...)
}
