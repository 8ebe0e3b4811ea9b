package quadratic

import (
	"maps"
	"math"
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
)

// Cooling is the first and the last temperature of an anneal, in units of the net's energy.
type Cooling struct{ Hot, Cold float64 }

const (
	maxStairs  = 128 // different temperatures of an anneal; each costs a table of thresholds
	linearFall = 8   // the factor by which the temperature falls linearly
)

// Stairs is the temperatures among which so many sweeps are shared. They fall linearly to an eighth of the first, and
// from there geometrically with the same slope, which gives each decade of a model of mixed magnitudes its turn.
// An end at zero is reached linearly.
func (c Cooling) Stairs(sweeps int) []float64 {
	stairs, knee := make([]float64, min(sweeps, maxStairs)), c.Hot/linearFall
	if knee == 0 {
		return stairs
	}
	length := (c.Hot - c.Cold) / knee
	if c.Cold > 0 && c.Cold < knee {
		length = linearFall - 1 + math.Log(knee) - math.Log(c.Cold)
	}
	for k := range stairs {
		along := length * (float64(k) + 0.5) / float64(len(stairs))
		if stairs[k] = c.Hot - float64(along*knee); stairs[k] < knee && c.Cold > 0 {
			stairs[k] = knee * math.Exp(linearFall-1-along)
		}
	}
	return stairs
}

// StartingAt is the cooling with another first temperature, and a last one that is well below it.
func (c Cooling) StartingAt(hot float64) Cooling { return Cooling{hot, min(c.Cold, hot/linearFall)} }

// Samples is the number of local minima that Cooling wants.
func (n *Net) Samples() int { return min(1+4096/len(n.Input), 64) }

// Cooling chooses temperatures from the gaps of some local minima, which are the rises of the energy that single flips
// cause. It starts where a few percent of the gaps would be crossed, weighing each by its square so that hubs melt
// too; that is about where a spin glass freezes. It ends where a few in a thousand would be, counting each once, so
// that small terms beside large ones are settled.
// The field of a random state would not do: penalties make it far larger than the gaps that matter.
func (n *Net) Cooling(minima []bitvec.Vector) Cooling {
	gaps := n.gaps(minima)
	if len(gaps) == 0 {
		return Cooling{1, 1.0 / linearFall}
	}
	hotShare, coldShare := 0.03, 0.003
	if n.Form == IndependentSet { // its small gaps are exchanges of neighbours, which gain nothing by freezing
		hotShare, coldShare = 0.004, 0.03
	}
	hot := gaps.temperature(hotShare, func(g gap) float64 { return g.count * g.size * g.size })
	cold := gaps.temperature(coldShare, func(g gap) float64 { return g.count })
	// Strong inputs or order widen the gaps, but no glass freezes far above its typical field, taken in bipolar terms.
	return Cooling{Cold: cold}.StartingAt(min(hot, 1.3*n.rms*n.step()*n.step()/4))
}

// step is on less off.
func (n *Net) step() float64 {
	if n.Binary() {
		return 1
	}
	return 2
}

// gap is so many flips that raise the energy by about one amount.
type gap struct{ size, count float64 }

// spectrum is gaps in rising order.
type spectrum []gap

func (n *Net) gaps(minima []bitvec.Vector) (s spectrum) {
	const (
		dropped  = 1<<47 - 1 // all but five bits of a float64's fraction
		rounding = 1e-13     // a field that is smaller, beside its row, is a tie
	)
	counts, values := map[uint64]float64{}, make([]float64, len(n.Input))
	for _, state := range minima {
		for i := range values {
			if values[i] = 1; !state.On(i) {
				values[i] -= n.step()
			}
		}
		fields := slices.Clone(n.Input)
		for _, p := range n.Pairs {
			weight := n.weight(p)
			fields[p.Row] += weight * values[p.Column]
			fields[p.Column] += weight * values[p.Row]
		}
		for i, field := range fields {
			if size := math.Abs(field); size > max(rounding*n.rowSizes[i], n.least) && n.rowSizes[i] > 0 {
				counts[math.Float64bits(size*n.step())&^dropped]++
			}
		}
	}
	for _, bits := range slices.Sorted(maps.Keys(counts)) {
		s = append(s, gap{math.Float64frombits(bits), counts[bits]})
	}
	return s
}

// temperature is the T at which the weighted mean of exp(-gap/T) is the given share, found by bisection.
func (s spectrum) temperature(share float64, weight func(gap) float64) float64 {
	low, high := s[0].size/-math.Log(share), s[len(s)-1].size/-math.Log(share)
	for range 20 {
		t, excess := math.Sqrt(low)*math.Sqrt(high), 0.0
		for _, g := range s {
			excess += weight(g) * (math.Exp(-g.size/t) - share)
		}
		if excess > 0 {
			high = t
		} else {
			low = t
		}
	}
	return high
}
