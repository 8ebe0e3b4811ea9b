package command

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/display"
	"github.com/hopnet-project/hopnet/internal/picture"
)

func (a *app) showLetters(ctx context.Context, c *client.Client, w io.Writer) (any, error) {
	const noise = 0.2
	letters, err := picture.Letters("HOPNET")
	if err != nil {
		return nil, err
	}
	var patterns []client.Pattern
	for _, letter := range letters {
		patterns = append(patterns, client.Pattern{Bits: letter.Bits, Name: letter.Caption})
	}
	made, err := c.Create(ctx, "letters", client.Memory(letters[0].Bits.Len(), client.Auto, client.PatternsOf(patterns...)))
	if err != nil {
		return nil, err
	}
	var probes, results []picture.Picture
	var states []string
	request := client.Recall{
		Net: "letters", Stored: true, First: 4, Flip: noise, Starts: true,
		Settings: &client.RecallSettings{Seed: a.seed}, Execution: a.execution(0),
	}
	summary, err := c.Watch(ctx, request, client.Watcher{Run: func(run client.Run) error {
		probe, result := letters[run.Run.Run], letters[run.Run.Run]
		probe.Bits, probe.Caption = run.Start, probe.Caption+"?"
		result.Bits, result.Caption = run.State, fmt.Sprintf("%s, %d wrong", run.Nearest.Name, run.Nearest.Distance)
		probes, results, states = append(probes, probe), append(results, result), append(states, run.State.String())
		return nil
	}})
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(w, "Stored the letters of HOPNET in %d neurons, under the %s rule.\nProbes, with %.0f%% of their neurons turned over:\n",
		made.Net.Neurons, word(made.Net.Rule), 100*noise)
	err = picture.WriteTerminal(w, display.Width(a.stdout), probes...)
	fmt.Fprintln(w, "Recalled by nodes that exchanged deltas over gRPC:")
	err = cmp.Or(err, picture.WriteTerminal(w, display.Width(a.stdout), results...))
	a.writeCost(w, a.cost(summary))
	return states, err
}
