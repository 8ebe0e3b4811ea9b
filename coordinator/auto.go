package coordinator

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	trialNoise  = 0.15 // more than users are promised, so that a rule that passes has a margin
	trialSweeps = 12
	trialRuns   = 256
	trialWork   = 1 << 27 // bounds a sweep of all runs, in passes over 512 bits of a row

	choiceBudget = 1 << 36 // see candidates
	adviceBudget = 1 << 32
)

func ruleName(r pb.Rule) string { return strings.ToLower(strings.TrimPrefix(r.String(), "RULE_")) }

// candidates lists the rules that could hold a net's patterns, the simplest first. Loading the projection rule takes
// neurons times patterns squared additions, which must be within the budget.
func candidates(n *net, budget int) []pb.Rule {
	rules := []pb.Rule{pb.Rule_RULE_HEBB}
	if n.patterns() <= min(n.neurons(), rule.MaxProjection) && n.neurons()*n.patterns()*n.patterns() <= budget {
		rules = append(rules, pb.Rule_RULE_PROJECTION)
	}
	if layoutOr(n.Spec.Layout, pb.Layout_LAYOUT_FACTORED) == pb.Layout_LAYOUT_FACTORED {
		rules = append(rules, pb.Rule_RULE_EXPONENTIAL)
	}
	return rules
}

// chooseRule takes the first rule under which every probe of a trial comes back, or else the one that does best. The
// trial depends on the net alone, and so does the choice.
func (b *builder) chooseRule(ctx context.Context, draft *net) (best *net, err error) {
	if draft.patterns() == 0 {
		return b.under(ctx, draft, pb.Rule_RULE_HEBB)
	}
	runs, most := affordable(draft, trialRuns), -1
	var scores []string
	for _, r := range candidates(draft, choiceBudget) {
		n, err := b.under(ctx, draft, r)
		if err != nil {
			return nil, err
		}
		back, err := b.trial(ctx, n, runs, trialNoise, trialSweeps)
		if err != nil {
			return nil, err
		}
		if scores = append(scores, fmt.Sprintf("%s %d", ruleName(r), back)); back > most {
			best, most = n, back
		}
		if back == runs {
			break
		}
	}
	best.Advice = fmt.Sprintf("of %d probes with %.0f%% noise, these came back exactly: %s", runs, 100*trialNoise, strings.Join(scores, ", "))
	return best, nil
}

// advise says, of a net under a named rule, how many patterns are not stable and which rule would hold them.
func (b *builder) advise(ctx context.Context, n *net) (string, error) {
	runs := min(n.patterns(), affordable(n, 4096))
	stable, err := b.trial(ctx, n, runs, 0, 1)
	if err != nil || stable == runs {
		return "", err
	}
	advice := fmt.Sprintf("%d of %d patterns are stable under %s", stable, runs, ruleName(n.Rule))
	if runs < n.patterns() {
		advice = fmt.Sprintf("%d of a sample of %d patterns are stable under %s", stable, runs, ruleName(n.Rule))
	}
	other := &builder{c: b.c, scope: b.scope, partitions: b.partitions}
	draft := other.draft(n.Manifest)
	draft.Spec.Layout = pb.Layout_LAYOUT_UNSPECIFIED
	for _, r := range candidates(draft, adviceBudget)[1:] {
		if r == n.Rule {
			continue
		}
		candidate, err := other.under(ctx, draft, r)
		if err == nil {
			stable, err = other.trial(ctx, candidate, runs, 0, 1)
		}
		if err == nil && stable == runs {
			return advice + "; --rule " + ruleName(r) + " holds them all", nil
		} else if err != nil && status.Code(err) != codes.FailedPrecondition { // a rule that does not fit is no advice
			return "", err
		}
	}
	return advice, nil
}

func affordable(n *net, runs int) int {
	return min(runs, max(trialWork/(n.neurons()*(1+n.patterns()/512)), 4))
}

// trial counts the runs that end at their pattern. They start from patterns that are evenly spread over the net's.
func (b *builder) trial(ctx context.Context, n *net, runs int, noise float64, sweeps uint32) (back int, err error) {
	if runs == 0 {
		return 0, nil
	}
	patternOf := func(run int) int { return run * n.patterns() / runs }
	r := &discreteRuns{
		kind: "trial", net: n, execution: &pb.Execution{Partitions: b.partitions},
		settings: &pb.RecallSettings{Sweeps: sweeps, Seed: n.Spec.Seed}, end: runs, repeats: 1, flip: noise,
		probes: func() probeReader {
			patterns := n.patternReader()
			return func(run int) (probe, error) {
				pattern, err := patterns.whole(patternOf(run))
				return probe{state: pattern}, err
			}
		},
	}
	patterns := n.patternReader()
	_, err = b.c.runDiscrete(ctx, r, func(out discreteOutput) (err error) {
		for k, run := range out.runs {
			var pattern bitvec.Vector
			if pattern, err = patterns.whole(patternOf(int(run.Run))); err != nil {
				break
			}
			if pattern.Distance(out.states[k]) == 0 && run.Outcome == pb.Outcome_OUTCOME_FIXED_POINT {
				back++
			}
		}
		return err
	})
	return back, err
}
