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

// What a final state is to the stored patterns.
const (
	matchPattern  = "pattern"
	matchInverse  = "inverse"
	matchSpurious = "spurious" // a fixed point that is neither
	matchNone     = "none"     // neither, and no fixed point
	matchRejected = "rejected"
)

const (
	tableRows    = 20
	terminalRuns = 3
)

type recallJSON struct {
	costJSON
	Summary summaryJSON `json:"summary"`
	Runs    []runJSON   `json:"runs"`
}

type summaryJSON struct {
	Runs     int            `json:"runs"`
	Outcomes map[string]int `json:"outcomes"`
	Matches  map[string]int `json:"matches,omitempty"`
}

type runJSON struct {
	Probe     string         `json:"probe"`
	Outcome   string         `json:"outcome"`
	Period    uint32         `json:"period"`
	Sweeps    uint32         `json:"sweeps"`
	Flips     uint64         `json:"flips"`
	Energy    float64        `json:"energy"`
	Match     string         `json:"match,omitempty"`
	Nearest   *nearestJSON   `json:"nearest,omitempty"`
	Staleness *stalenessJSON `json:"staleness,omitempty"`
	State     string         `json:"state,omitempty"`
}

type nearestJSON struct {
	Index     uint32  `json:"index"`
	Distance  uint32  `json:"distance"`
	Name      string  `json:"name,omitempty"`
	Label     string  `json:"label,omitempty"`
	RunnerUp  *uint32 `json:"runner_up,omitempty"`
	InverseOf *uint32 `json:"inverse_of,omitempty"`
}

type stalenessJSON struct {
	Mean float64 `json:"mean"`
	Most uint64  `json:"most"`
}

func (r *recalling) runOf(run client.Run, probeDistances []uint32) runJSON {
	j := runJSON{
		Probe: r.probeName(run.Run.Run), Outcome: word(run.Outcome), Period: run.Period, Sweeps: run.Sweeps, Flips: run.Flips, Energy: run.Energy,
	}
	if r.out == "" && (r.json || r.net.Neurons <= 32) {
		j.State = run.State.String()
	}
	if s := run.Staleness; s != nil {
		j.Staleness = &stalenessJSON{float64(s.Total) / float64(max(s.Count, 1)), s.Most}
	}
	n := run.Nearest
	if n == nil {
		return j
	}
	j.Nearest = &nearestJSON{Index: n.Index, Distance: n.Distance, Name: n.Name, Label: n.Label, RunnerUp: n.RunnerUp}
	// Unknown neurons say nothing at the start, and held ones keep their distance to the end.
	distance := n.Distance
	if probeDistances != nil && !r.holds(run.Run.Run) {
		distance = probeDistances[run.Run.Run]
	}
	switch {
	case r.flags.Changed("max-distance") && int(distance) > r.maxDistance:
		j.Match, j.Nearest.Label = matchRejected, ""
	case n.Distance == 0:
		j.Match = matchPattern
	case n.InverseDistance == 0:
		j.Match, j.Nearest.InverseOf = matchInverse, &n.InverseIndex
	case run.Outcome == client.FixedPoint:
		j.Match = matchSpurious
	default:
		j.Match = matchNone
	}
	return j
}

func summarise(runs []runJSON) summaryJSON {
	s := summaryJSON{len(runs), map[string]int{}, map[string]int{}}
	for _, run := range runs {
		if s.Outcomes[run.Outcome]++; run.Match != "" {
			s.Matches[run.Match]++
		}
	}
	return s
}

// pattern names the nearest pattern.
func (n *nearestJSON) pattern() string {
	name := cmp.Or(n.Name, fmt.Sprintf("pattern %d", n.Index))
	if n.Label != "" {
		name += " (" + n.Label + ")"
	}
	return name
}

// reached says in a few words where a run ended.
func (j runJSON) reached() string {
	switch j.Match {
	case "":
		return j.Outcome
	case matchPattern:
		return j.Nearest.pattern()
	case matchInverse:
		return fmt.Sprintf("inverse of pattern %d", *j.Nearest.InverseOf)
	case matchRejected:
		return "rejected"
	case matchSpurious:
		return fmt.Sprintf("spurious, %d from %s", j.Nearest.Distance, j.Nearest.pattern())
	}
	return fmt.Sprintf("%d from %s", j.Nearest.Distance, j.Nearest.pattern())
}

func (r *recalling) write(ctx context.Context, w io.Writer) error {
	runs := r.result.Runs
	if r.net.Spec.GetPicture().GetWidth() > 0 && len(runs) <= terminalRuns {
		rows, err := r.sheet(ctx)
		for _, row := range rows {
			err = cmp.Or(err, picture.WriteTerminal(w, display.Width(r.stdout), row[len(row)-2:]...))
		}
		if err != nil {
			return err
		}
	}
	if err := r.table().Write(w); err != nil {
		return err
	}
	if len(runs) > tableRows {
		fmt.Fprintf(w, "... and %d more, which --json lists.\n", len(runs)-tableRows)
	}
	if s := r.result.Summary; s.Runs > 1 {
		fmt.Fprintf(w, "%s: %s", count(s.Runs, "run"), tallies(s.Outcomes))
		if len(s.Matches) > 0 {
			fmt.Fprintf(w, "; matches: %s", tallies(s.Matches))
		}
		fmt.Fprintln(w, ".")
	}
	if s := runs[0].Staleness; s != nil {
		fmt.Fprintf(w, "Partitions saw each other %.2g sweeps late on average, and %d at most, in the first batch.\n", s.Mean, s.Most)
	}
	if r.files.write(w); r.outDir != "" {
		fmt.Fprintf(w, "Wrote %s in %s.\n", count(len(runs), "picture"), display.Plain(r.outDir))
	}
	r.writeCost(w, r.result.costJSON)
	return nil
}

func (r *recalling) table() *display.Table {
	runs, columns := r.result.Runs, []string{"run", "probe", "outcome", "sweeps", "flips", "energy"}
	if runs[0].Nearest != nil {
		columns = append(columns, "reached", "runner-up")
	}
	if runs[0].State != "" {
		columns = append(columns, "state")
	}
	table := display.NewTable(columns...)
	for k, run := range runs[:min(len(runs), tableRows)] {
		cells := []any{k, run.Probe, run.Outcome, run.Sweeps, run.Flips, run.Energy}
		if run.Period > 1 {
			cells[2] = fmt.Sprintf("cycle of %d", run.Period)
		}
		if run.Nearest != nil {
			if cells = append(cells, run.reached(), nil); run.Nearest.RunnerUp != nil {
				cells[len(cells)-1] = *run.Nearest.RunnerUp
			}
		}
		table.Add(append(cells, run.State)[:len(columns)]...)
	}
	return table
}
