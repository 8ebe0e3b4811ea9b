package command

import (
	"cmp"
	"math"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/study"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// countFlag adds a flag for a number of trials or runs.
func countFlag(flags *pflag.FlagSet, to *int, name string, value int, usage string) {
	*to = value
	flags.Var(parsed[int]{value: to, kind: "int", parse: wholeBetween(1, maxTrials)}, name, usage)
}

func sizesFlag(flags *pflag.FlagSet, to *[]int, values []int, usage string) {
	listFlag(flags, to, "neurons", values, wholeBetween(1, math.MaxInt32), usage)
}

func loadsFlag(flags *pflag.FlagSet, to *[]float64, values []float64, usage string) {
	listFlag(flags, to, "loads", values, realBetween(0, 1e6), usage)
}

func (o *studyOptions) warnOfEmptyNets(sizes []int, loads []float64) {
	neurons := slices.Min(sizes)
	if at := slices.IndexFunc(loads, func(load float64) bool { return load > 0 && load*float64(neurons) < 0.5 }); at >= 0 {
		o.warn("a load of %g on %s is no whole pattern, so such a net stores one", loads[at], count(neurons, "neuron"))
	}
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
