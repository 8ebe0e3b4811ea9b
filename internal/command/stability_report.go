package command

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/display"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// criterionJSON is the condition that a value is below a bound. Value is the most that it can be.
type criterionJSON struct {
	Name    string   `json:"name"`
	Value   *float64 `json:"value"`
	AtLeast *float64 `json:"at_least"`
	Bound   float64  `json:"bound"`
	Passed  bool     `json:"passed"`
	Verdict string   `json:"verdict"`
}

type simulatedRunJSON struct {
	Behaviour   string   `json:"behaviour"`
	Lyapunov    *float64 `json:"lyapunov"`
	Equilibrium *uint32  `json:"equilibrium,omitempty"`
}

type simulationJSON struct {
	Behaviour     string             `json:"behaviour"`
	Converged     float64            `json:"converged"`
	Equilibria    uint32             `json:"equilibria"`
	Lyapunov      *float64           `json:"lyapunov"`
	LyapunovError float64            `json:"lyapunov_error"`
	Dt            float64            `json:"dt"`
	Steps         uint32             `json:"steps"`
	Runs          []simulatedRunJSON `json:"runs"`
}

type stabilityJSON struct {
	costJSON
	Activation     string          `json:"activation"`
	Gain           float64         `json:"gain"`
	Tau            float64         `json:"tau"`
	Verdict        string          `json:"verdict"`
	Risk           float64         `json:"risk"`
	Symmetric      bool            `json:"symmetric"`
	Asymmetry      float64         `json:"asymmetry"`
	Symmetry       float64         `json:"symmetry"`
	LambdaMax      float64         `json:"lambda_max"`
	LambdaMaxBound float64         `json:"lambda_max_bound"`
	SumSquares     *float64        `json:"sum_squares"`
	Norm           float64         `json:"norm"`
	MaxGain        *float64        `json:"max_gain"`
	SafeDt         float64         `json:"safe_dt"`
	Tests          []criterionJSON `json:"tests"`
	TakedaGoodman  criterionJSON   `json:"takeda_goodman"`
	DStability     criterionJSON   `json:"d_stability"`
	Simulation     *simulationJSON `json:"simulation,omitempty"`
}

// ifKnown is a number for JSON, or null if it is infinite or has no meaning.
func ifKnown(x float64, known bool) *float64 {
	if !known || math.IsInf(x, 0) {
		return nil
	}
	return &x
}

func criterionJSONOf(c *pb.Criterion) criterionJSON {
	return criterionJSON{
		c.Name, ifKnown(c.Value.High, true), ifKnown(c.Value.Low, true), c.Bound,
		c.Finding == pb.Finding_FINDING_SHOWN, findingWord(c),
	}
}

func findingWord(c *pb.Criterion) string { return cmp.Or(word(c.Finding), "unknown") }

func behaviourWord(b pb.Behaviour) string { return cmp.Or(word(b), "undecided") }

// hasExponent reports whether some run did not diverge.
func hasExponent(s *pb.Simulation) bool {
	return behaviours(s)[pb.Behaviour_BEHAVIOUR_DIVERGED] < len(s.Runs)
}

func behaviours(s *pb.Simulation) map[pb.Behaviour]int {
	counts := map[pb.Behaviour]int{}
	for _, run := range s.Runs {
		counts[run.Behaviour]++
	}
	return counts
}

func stabilityJSONOf(r *client.StabilityReport, cost costJSON) stabilityJSON {
	out := stabilityJSON{
		costJSON: cost, Activation: word(r.Settings.Activation), Gain: r.Settings.Gain, Tau: r.Settings.Tau,
		Verdict: "unknown", Risk: r.Risk, Symmetric: r.Net.Symmetric, Asymmetry: r.Asymmetry, Symmetry: r.Symmetry,
		LambdaMax: r.LambdaMax.Low, LambdaMaxBound: r.LambdaMax.High, SumSquares: ifKnown(r.SumSquares.Low, r.SumSquares.Low == r.SumSquares.High),
		Norm: r.Norm.Low, MaxGain: ifKnown(r.MaxGain, true), SafeDt: r.SafeDt,
		TakedaGoodman: criterionJSONOf(r.TakedaGoodman), DStability: criterionJSONOf(r.DStability),
	}
	if r.Stable {
		out.Verdict = "stable"
	}
	for _, test := range r.Tests {
		out.Tests = append(out.Tests, criterionJSONOf(test))
	}
	if s := r.Simulation; s != nil {
		out.Simulation = &simulationJSON{
			Behaviour: behaviourWord(s.Behaviour), Converged: s.Converged, Equilibria: s.Equilibria,
			Lyapunov: ifKnown(s.Lyapunov, hasExponent(s)), LyapunovError: s.LyapunovError, Dt: s.Settings.Dt, Steps: s.Settings.Steps,
		}
		for _, run := range s.Runs {
			exponent := ifKnown(run.Lyapunov, run.Behaviour != pb.Behaviour_BEHAVIOUR_DIVERGED)
			out.Simulation.Runs = append(out.Simulation.Runs, simulatedRunJSON{behaviourWord(run.Behaviour), exponent, run.Equilibrium})
		}
	}
	return out
}

func writeStability(w io.Writer, r *client.StabilityReport) error {
	fmt.Fprintf(w, "%s with %s, gain %g and tau %g: ", r.Net.Name, word(r.Settings.Activation), r.Settings.Gain, r.Settings.Tau)
	if r.Stable {
		fmt.Fprintln(w, "stable. It has one globally attracting equilibrium.")
	} else {
		fmt.Fprintln(w, "unknown. No test shows one globally attracting equilibrium, which proves nothing.")
	}
	meanings := map[string]string{
		"matsuoka": "largest eigenvalue of W + W^T", "corollary": "sum of (w_ij + w_ji)^2", "triangular": "neurons on or after a loop",
		"absolute-values": "radius of k tau abs(W)", "takeda-goodman": "radius of abs(I - B) + k abs(W)", "d-stability": "largest radius of W D",
	}
	table := display.NewTable("condition", "value", "at least", "at most", "must be below", "verdict")
	for _, c := range append(r.Tests, r.TakedaGoodman, r.DStability) {
		table.Add(c.Name, meanings[c.Name], c.Value.Low, c.Value.High, c.Bound, findingWord(c))
	}
	fmt.Fprintln(w)
	if err := table.Write(w); err != nil {
		return err
	}
	fmt.Fprintf(w, "\nAny of the first four proves stability, and none disproves it. The risk of a wrong bound is %.0e.\n", r.Risk)
	if r.SumSquares.Low != r.SumSquares.High {
		fmt.Fprintln(w, "The sum of squares was too costly to compute, and is only bounded.")
	}
	if math.IsInf(r.MaxGain, 1) {
		fmt.Fprint(w, "Every gain is shown to be stable.")
	} else {
		fmt.Fprintf(w, "Gains below %.6g are shown to be stable.", r.MaxGain)
	}
	fmt.Fprintf(w, " A safe Euler step is %.3g.\n", r.SafeDt)
	if r.Net.Symmetric {
		fmt.Fprintln(w, "W is symmetric, so every run settles, perhaps in one of many states.")
	} else {
		fmt.Fprintf(w, "W has asymmetry %.3g, from 0 for symmetric to 1 for antisymmetric; w_ij and w_ji have correlation %.3g.\n", r.Asymmetry, r.Symmetry)
	}
	if r.Simulation != nil {
		writeSimulation(w, r.Simulation, r.SafeDt)
	}
	return nil
}

func writeSimulation(w io.Writer, s *pb.Simulation, safeDt float64) {
	counts := behaviours(s)
	var parts []string
	for behaviour, did := range []string{
		pb.Behaviour_BEHAVIOUR_UNSPECIFIED:     "had not settled (try more --steps)",
		pb.Behaviour_BEHAVIOUR_ONE_EQUILIBRIUM: "came to rest, in " + count(int(s.Equilibria), "place"),
		pb.Behaviour_BEHAVIOUR_CYCLE:           "went round a cycle",
		pb.Behaviour_BEHAVIOUR_CHAOS:           "moved chaotically",
		pb.Behaviour_BEHAVIOUR_DIVERGED:        "diverged (try a shorter --dt)",
	} {
		if n := counts[pb.Behaviour(behaviour)]; n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", did))
		}
	}
	fmt.Fprintf(w, "\nSimulated: %s. Of %s, each %s of %s: %s.\n", strings.ReplaceAll(behaviourWord(s.Behaviour), "-", " "),
		count(len(s.Runs), "run"), count(int(s.Settings.Steps), "step"), display.Rounded(s.Settings.Dt, 3), strings.Join(parts, "; "))
	if hasExponent(s) {
		fmt.Fprintf(w, "The largest Lyapunov exponent is %.3g +- %.2g.\n", s.Lyapunov, s.LyapunovError)
	}
	if s.Settings.Dt > safeDt && counts[pb.Behaviour_BEHAVIOUR_CYCLE]+counts[pb.Behaviour_BEHAVIOUR_CHAOS] > 0 {
		fmt.Fprintln(w, "The step is longer than the safe one, and may itself cause movement; try a shorter --dt.")
	}
}
