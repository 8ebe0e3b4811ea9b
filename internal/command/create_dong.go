package command

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// dongOptions is the flags of create-net for Dong's rule.
type dongOptions struct {
	strength, g, h, b float64
	steps, hold, rest int
	record, plot      string
}

var dongFlags = []string{"strength", "dong-g", "dong-h", "dong-b", "steps", "hold", "rest", "record", "plot"}

func (o *dongOptions) addFlags(flags *pflag.FlagSet) {
	realFlag(flags, &o.strength, "strength", 2, 1e-9, 1e9, "under dong, the strength of the patterns as an input")
	realFlag(flags, &o.g, "dong-g", 20, 1e-9, 1e9, "under dong, the neurons' gain g")
	realFlag(flags, &o.h, "dong-h", 1.5, 1e-9, 1e9, "under dong, the weights' gain h")
	realFlag(flags, &o.b, "dong-b", 100, 0.1, 1e9, "under dong, the weights' time constant b")
	positive(flags, &o.steps, "steps", 0, "under dong, the steps of 0.1 in which patterns are shown (default 10000, or each once)")
	positive(flags, &o.hold, "hold", 100, "under dong, the steps for which a pattern is shown in its turn")
	wholeFlag(flags, &o.rest, "rest", 0, 0, "under dong, the steps with no input that follow")
	flags.StringVar(&o.record, "record", "", "under dong, write the history of the first 32 neurons' weights to a CSV `file`")
	flags.StringVar(&o.plot, "plot", "", "under dong, draw that history into a .svg or .png `file`")
}

// spec is nil under other rules.
func (o *dongOptions) spec(rule client.Rule) *pb.Dong {
	if rule != client.Dong {
		return nil
	}
	return &pb.Dong{Strength: o.strength, G: o.g, H: o.h, B: o.b, Steps: uint32(o.steps), Hold: uint32(o.hold), Rest: uint32(o.rest)}
}

// pairOf is the neurons i > j of weight k in a history.
func pairOf(k int) (i, j int) {
	for i = 1; k >= i; i++ {
		k -= i
	}
	return i, k
}

// recorded makes a change, and writes the history of its weights to the files that were asked for.
func (o *dongOptions) recorded(change func() (*client.Change, error)) (*client.Change, error) {
	var files outputs
	defer files.discard()
	record, err := files.createCSV(o.record, "step", "i", "j", "weight")
	if err != nil {
		return nil, err
	}
	draw, err := files.createChart(o.plot)
	if err != nil {
		return nil, err
	}
	made, err := change()
	for _, adapted := range made.GetHistory() {
		for k := 0; k < len(adapted.Values) && record != nil && err == nil; k++ {
			i, j := pairOf(k)
			err = record.Add(adapted.Step, i, j, adapted.Values[k])
		}
	}
	if draw != nil && err == nil && len(made.History) > 0 {
		err = draw(chart.Figure{Panels: []chart.Panel{historyPanel("Weights", made.History, func(k int) string {
			i, j := pairOf(k)
			return fmt.Sprintf("w %d,%d", i, j)
		})}})
	}
	if err != nil {
		return nil, err
	}
	return made, files.commit()
}
