package coordinator

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	trialNoise  = 0.15 // more than users are promised, so that a rule that passes has a margin
	trialSweeps = 12
	trialRuns   = 256
	trialWork   = 1 << 27 // bounds a sweep of all runs, in passes over 512 bits of a row

	adviceRuns, fewestAdviceRuns = 4096, 32
	adviceWork                   = 1 << 26 // as trialWork
	overlapWork                  = 4       // of making, sending and measuring a run's overlap with one pattern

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
	runs := sampleSize(n)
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
		holds := false
		candidate, err := other.under(ctx, draft, r)
		if err == nil {
			holds, err = other.holds(ctx, candidate, runs)
		}
		if holds {
			return advice + "; --rule " + ruleName(r) + " holds them all", nil
		} else if err != nil && status.Code(err) != codes.FailedPrecondition { // a rule that does not fit is no advice
			return "", err
		}
	}
	return advice, nil
}

// sweepWork is the passes over 512 bits of a row that one run makes in a sweep.
func sweepWork(n *net) int { return n.neurons() * (1 + n.patterns()/512) }

func affordable(n *net, runs int) int { return min(runs, max(trialWork/sweepWork(n), 4)) }

// sampleSize is the number of patterns that advice is about. Its runs make one sweep, so their overlaps count too.
func sampleSize(n *net) int {
	cheap := max(adviceWork/(sweepWork(n)+overlapWork*n.patterns()), fewestAdviceRuns)
	return min(n.patterns(), cheap, affordable(n, adviceRuns))
}

// trial counts the runs that end at their pattern.
func (b *builder) trial(ctx context.Context, n *net, runs int, noise float64, sweeps uint32) (count int, err error) {
	err = b.recallSpread(ctx, n, runs, noise, sweeps, func(back bool) error {
		if back {
			count++
		}
		return nil
	})
	return count, err
}

// holds reports whether every pattern of a sample is stable. It stops at the first that is not.
func (b *builder) holds(ctx context.Context, n *net, runs int) (bool, error) {
	unstable := errors.New("a pattern is not stable")
	err := b.recallSpread(ctx, n, runs, 0, 1, func(back bool) error {
		if !back {
			return unstable
		}
		return nil
	})
	if errors.Is(err, unstable) {
		return false, nil
	}
	return err == nil, err
}

// recallSpread makes runs from patterns that are evenly spread over the net's, and tells of each in turn whether it
// ended at its pattern.
func (b *builder) recallSpread(ctx context.Context, n *net, runs int, noise float64, sweeps uint32, tell func(back bool) error) error {
	if runs == 0 {
		return nil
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
	_, err := b.c.runDiscrete(ctx, r, func(out discreteOutput) error {
		for k, run := range out.runs {
			pattern, err := patterns.whole(patternOf(int(run.Run)))
			if err == nil {
				err = tell(pattern.Distance(out.states[k]) == 0 && run.Outcome == pb.Outcome_OUTCOME_FIXED_POINT)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return err
}
