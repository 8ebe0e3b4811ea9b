package command

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/study"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const maxListItems = 1000

// itemList is a flag with comma-separated values, which may also be given several times.
type itemList[T comparable] struct {
	values *[]T
	parse  func(string) (T, error)
	set    bool // whether a repeated value counts once, and there are up to maxListItems
	given  bool
}

func (l *itemList[T]) Type() string { return "list" }

func (l *itemList[T]) String() string {
	var texts []string
	for _, value := range *l.values {
		texts = append(texts, fmt.Sprint(plainValue(value)))
	}
	return strings.Join(texts, ",")
}

func (l *itemList[T]) Set(text string) error {
	if !l.given {
		*l.values, l.given = nil, true
	}
	for item := range strings.SplitSeq(text, ",") {
		value, err := l.parse(strings.TrimSpace(item))
		if err != nil {
			return fmt.Errorf("at %q: %w", item, err)
		}
		if !l.set || !slices.Contains(*l.values, value) {
			*l.values = append(*l.values, value)
		}
		if l.set && len(*l.values) > maxListItems {
			return fmt.Errorf("a list has up to %d values", maxListItems)
		}
	}
	return nil
}

// sequenceFlag adds a flag for values whose places matter.
func sequenceFlag[T comparable](flags *pflag.FlagSet, to *[]T, name string, parse func(string) (T, error), usage string) {
	flags.Var(&itemList[T]{values: to, parse: parse}, name, usage)
}

// listFlag adds a flag for a set of values, which keeps their order.
func listFlag[T comparable](flags *pflag.FlagSet, to *[]T, name string, values []T, parse func(string) (T, error), usage string) {
	*to = values
	flags.Var(&itemList[T]{values: to, parse: parse, set: true}, name, usage)
}

func enumListFlag[E enum](command *cobra.Command, to *[]E, name string, values []E, zero, usage string) {
	list := choices(words[E](zero))
	listFlag(command.Flags(), to, name, values, func(text string) (E, error) { return parseWord[E](text, zero) }, usage+": "+strings.Join(list, ", "))
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(list, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// countFlag adds a flag for a number of trials or runs.
func countFlag(flags *pflag.FlagSet, to *int, name string, value int, usage string) {
	*to = value
	flags.Var(parsed[int]{value: to, kind: "int", parse: wholeBetween(1, maxTrials)}, name, usage)
}

func sizesFlag(flags *pflag.FlagSet, to *[]int, values []int, usage string) {
	listFlag(flags, to, "neurons", values, wholeBetween(1, math.MaxInt32), usage)
}

func schedulesFlags(command *cobra.Command, to *study.Schedules, defaults study.Schedules) {
	enumListFlag(command, &to.Kinds, "schedules", defaults.Kinds, "", "the orders of updates")
	listFlag(command.Flags(), &to.Fractions, "fractions", defaults.Fractions, realBetween(1e-9, 1), "under partial, chances that a neuron updates")
	listFlag(command.Flags(), &to.Delays, "delays", defaults.Delays, wholeBetween(0, math.MaxInt32), "under stale, how many sweeps late the other partitions are seen")
}

// oneEach is some schedules, each in one form.
func oneEach(kinds ...pb.Schedule) study.Schedules {
	return study.Schedules{Kinds: kinds, Fractions: []float64{0.5}, Delays: []int{0}}
}

// checkSchedules refuses parameters of schedules that are not studied, and points out schedules that are in fact the
// sequential one.
func (o *studyOptions) checkSchedules(s study.Schedules, partitions ...int) error {
	err := cmp.Or(
		onlyWith(o.flags, slices.Contains(s.Kinds, client.Partial), "partial among the --schedules", "fractions"),
		onlyWith(o.flags, slices.Contains(s.Kinds, client.Stale), "stale among the --schedules", "delays"),
	)
	if err == nil && s.Loose() && slices.Contains(partitions, 1) {
		o.warn("on one partition stale and free are just sequential")
	}
	return err
}
