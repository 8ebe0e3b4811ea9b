package main

import (
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
)

// surveyCase is a hopctl command that is timed at three sizes.
type surveyCase struct {
	name   string
	scaled string // what the work is proportional to, which grows tenfold; with none, there is only the small size
	// script is steps that are separated by semicolons, of which the last is timed. A step is hopctl's arguments, a
	// generator's file with its sizes, or "nets COUNT". A word such as 5/101/1009 has a value for each scale, of which
	// the last stands for any that are left out, and 1..3 is 1 2 3.
	script string
}

type scale int

const (
	small scale = iota
	large
	tenfold
)

var surveyColumns = []string{"case", "scaled", "small", "large", "tenfold", "time", "peak", "memory", "cluster", "client"}

func surveyRows(filters []string) (rows []row) {
	for _, c := range surveyCases {
		if len(filters) == 0 || slices.ContainsFunc(filters, func(filter string) bool { return strings.Contains(c.name, filter) }) {
			rows = append(rows, row{c.name, func(t *trial) { printCells(c.measure(t)...) }})
		}
	}
	return rows
}

// measure returns the case's cells.
func (c surveyCase) measure(t *trial) []string {
	cells := []string{c.name, c.scaled, formatTime(c.time(t, small).took)}
	if c.scaled == "" {
		return append(cells, make([]string, len(surveyColumns)-len(cells))...)
	}
	one, ten := c.time(t, large), c.time(t, tenfold)
	var peak, growth, viaClient string
	if one.peak > 0 {
		peak, growth = formatBytes(ten.peak), fmt.Sprintf("%.1fx", float64(ten.peak)/float64(one.peak))
	}
	t.cluster(2, 1)
	onCluster := c.time(t, large)
	if !strings.HasPrefix(c.name, "read ") { // the client reads no files
		viaClient = c.timeClient(t)
	}
	return append(cells, formatTime(one.took), formatTime(ten.took), fmt.Sprintf("%.1fx", ten.took.Seconds()/one.took.Seconds()),
		peak, growth, formatTime(onCluster.took), viaClient)
}

// time gives the least cost of a few runs of the command.
func (c surveyCase) time(t *trial, s scale) (least cost) {
	words := c.prepare(t, s)
	for lap := range laps(words[0], s) {
		command := t.stepCommand(words)
		if now := costOf(command); lap == 0 || now.took < least.took {
			least = now
		}
	}
	return least
}

// timeClient is empty if the client has no call that does just what the command does.
func (c surveyCase) timeClient(t *trial) string {
	words := c.prepare(t, large)
	cluster := must(client.Dial(t.server, ""))
	defer cluster.Close()
	call := t.clientCall(cluster, words)
	if call == nil {
		return ""
	}
	must(cluster.Status(t.ctx)) // connects
	return formatTime(fastest(laps(words[0], large), call))
}

// laps is how often a command is timed.
func laps(command string, s scale) int {
	if slices.Contains([]string{"store", "forget", "delete-net", "certs"}, command) { // a second run would do other work
		return 1
	}
	return [...]int{small: 3, large: 2, tenfold: 1}[s]
}

// prepare takes all steps but the last, and returns that one's words.
func (c surveyCase) prepare(t *trial, s scale) []string {
	if t.random = newRandom(); t.quick {
		s = small
	}
	steps := strings.Split(c.script, ";")
	for _, step := range steps[:len(steps)-1] {
		words := expand(step, s)
		stem, _, _ := strings.Cut(words[0], ".")
		if generate := generators[stem]; generate != nil {
			generate(t, words[0], whole(words[1]), whole(words[len(words)-1]))
		} else if stem == "nets" {
			t.manyNets(whole(words[1]))
		} else {
			must(execute(t.stepCommand(words)))
		}
	}
	return expand(steps[len(steps)-1], s)
}

// stepCommand prints into a pipe, as it would for a script.
func (t *trial) stepCommand(words []string) *exec.Cmd {
	command := t.hopctlCommand()
	command.Args, command.Stdout = append(command.Args, words...), io.Discard
	return command
}

func expand(step string, s scale) (words []string) {
	for word := range strings.FieldsSeq(step) {
		values := strings.Split(word, "/")
		word = values[min(int(s), len(values)-1)]
		if first, last, isRange := strings.Cut(word, ".."); isRange {
			for k := whole(first); k <= whole(last); k++ {
				words = append(words, strconv.Itoa(k))
			}
		} else {
			words = append(words, word)
		}
	}
	return words
}

func whole(word string) int { return must(strconv.Atoi(word)) }

// manyNets leaves so many tiny nets in hopctl's cluster, much sooner than hopctl would.
func (t *trial) manyNets(count int) {
	var c *client.Client
	if t.server != "" {
		c = must(client.Dial(t.server, ""))
		defer c.Close()
	} else {
		cluster := must(embedded.Start(t.ctx, embedded.Config{DataDir: t.path(embeddedNets)}))
		defer cluster.Close()
		c = cluster.Client
	}
	for k := len(must(c.List(t.ctx))); k < count; k++ {
		must(c.Create(t.ctx, fmt.Sprint("net", k), client.Memory(11, client.Hebb, nil)))
	}
}
