package command

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/format"
	"github.com/hopnet-project/hopnet/internal/random"
)

// prepare reads the inputs.
func (r *recalling) prepare(ctx context.Context, files []string) (err error) {
	r.request = client.Recall{
		Net: r.net.Name, Stored: r.stored, First: r.first, Repeats: r.runs, Flip: r.flip, Execution: r.execution(r.span),
		Starts: r.plot != "" || !r.json && r.net.Spec.GetPicture() != nil,
		Settings: &client.RecallSettings{
			Schedule: r.schedule, Fraction: r.fraction, Delay: uint32(r.delay), Temperature: r.temperature,
			Sweeps: uint32(r.sweeps), Window: uint32(r.window), Seed: r.seed,
		},
	}
	for _, neuron := range r.order {
		r.request.Settings.Order = append(r.request.Settings.Order, uint32(neuron))
	}
	if r.flags.Changed("max-distance") && r.net.Patterns == 0 {
		return usagef("--max-distance is from the stored patterns, and net %q has none", r.net.Name)
	}
	if r.request.Inputs, err = readInputs(r.externalInput, r.net, r.first); err != nil {
		return err
	}
	if r.known != "" {
		masks := r.readFor(r.net, []string{r.known}, reading{first: r.first, size: readingOf(r.net, 0).size})
		if r.request.Known, _, err = wholeStates(masks); err != nil {
			return err
		}
	}
	if r.stored {
		names, err := r.client.Names(ctx, r.net)
		for _, name := range names {
			r.probes = append(r.probes, name.Name)
		}
		return err
	}
	if len(files) == 0 {
		return nil
	}
	var probes []format.Pattern
	for probe, err := range r.readFor(r.net, files, readingOf(r.net, r.first)) {
		if err != nil {
			return err
		}
		probes = append(probes, probe)
	}
	return r.takeProbes(probes)
}

// takeProbes holds the neurons that a partial probe gives. The others start at random, which favours no pattern.
func (r *recalling) takeProbes(probes []format.Pattern) error {
	partial := slices.IndexFunc(probes, func(p format.Pattern) bool { return p.Known.Len() > 0 })
	if partial >= 0 && r.known != "" {
		return badPattern(probes[partial], "it marks unknown neurons with ?, and so does --known; use one of the two")
	}
	for k, p := range probes {
		r.request.Probes, r.probes = append(r.request.Probes, p.Bits), append(r.probes, p.Name)
		if partial < 0 {
			continue
		}
		if p.Known.Len() == 0 {
			r.request.Known = append(r.request.Known, client.NewState(p.Bits.Len()))
			continue
		}
		key := random.New(r.seed, random.Start).With(k)
		for w, known := range p.Known.Words() {
			p.Bits.Words()[w] = p.Bits.Words()[w]&known | key.Uint64(uint64(w))&^known
		}
		p.Bits.Trim()
		r.request.Known = append(r.request.Known, p.Known)
	}
	return nil
}

func (r *recalling) probeCount() int {
	if r.stored {
		return min(cmp.Or(r.first, math.MaxInt), int(r.net.Patterns))
	}
	return max(len(r.request.Probes), 1)
}

// probeOf is the index of a run's probe.
func (r *recalling) probeOf(run uint64) int { return int(run) / max(r.runs, 1) }

// probeName names a run's probe.
func (r *recalling) probeName(run uint64) string {
	probe := r.probeOf(run)
	switch {
	case probe < len(r.probes) && r.probes[probe] != "":
		return r.probes[probe]
	case r.stored:
		return fmt.Sprintf("pattern %d", probe)
	}
	return "random"
}

// holds reports whether a run has held neurons.
func (r *recalling) holds(run uint64) bool {
	masks := r.request.Known
	return len(masks) > 0 && masks[r.probeOf(run)%len(masks)].Count() > 0
}

// probeDistances is each run's distance, at its start, from the nearest pattern. It is nil if that is not wanted.
func (r *recalling) probeDistances(ctx context.Context) (distances []uint32, err error) {
	if !r.flags.Changed("max-distance") {
		return nil, nil
	}
	err = r.client.Measure(ctx, r.request, func(run client.Run) error {
		distances = append(distances, run.Nearest.GetDistance())
		return nil
	})
	return distances, err
}

// firstRuns is a request for up to so many of the first runs. They come out as they did among all.
func (r *recalling) firstRuns(runs int) client.Recall {
	request := r.request
	request.Settings, request.Starts, request.Repeats = proto.CloneOf(request.Settings), true, min(request.Repeats, runs)
	probes := min(runs/max(request.Repeats, 1), r.probeCount())
	request.First, request.Probes = probes, request.Probes[:min(probes, len(request.Probes))]
	request.Known, request.Inputs = request.Known[:min(probes, len(request.Known))], request.Inputs[:min(probes, len(request.Inputs))]
	return request
}
