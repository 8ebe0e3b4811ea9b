package conformance

import (
	"math"
	"math/big"
	"slices"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/random"
)

// model is a discrete net in its plainest form.
type model struct {
	weights  [][]float64    // nil under the exponential rule
	patterns []client.State // read by that rule
	bias     []float64      // input less threshold
	off      float64
}

func bipolar(on bool) float64 {
	if on {
		return 1
	}
	return -1
}

func (m model) value(s client.State, i int) float64 { return max(bipolar(s.On(i)), m.off) }

func (m model) logSumExp(s client.State) float64 {
	var overlaps []float64
	for _, pattern := range m.patterns {
		overlaps = append(overlaps, float64(s.Len()-2*s.Distance(pattern)))
	}
	slices.Sort(overlaps)
	top, sum := overlaps[len(overlaps)-1], 0.0
	for _, overlap := range overlaps {
		sum += math.Exp(overlap - top)
	}
	return top + math.Log(sum)
}

// field leaves out the bias.
func (m model) field(s client.State, i int) (h float64) {
	if m.weights == nil {
		on, off := s.Clone(), s.Clone()
		on.Set(i, true)
		off.Set(i, false)
		return (m.logSumExp(on) - m.logSumExp(off)) / (1 - m.off)
	}
	for j, weight := range m.weights[i] {
		h += weight * m.value(s, j)
	}
	return h
}

// energy is rounded once.
func (m model) energy(s client.State) float64 {
	total := new(big.Float).SetPrec(2200)
	if m.weights == nil {
		total.SetFloat64(-m.logSumExp(s))
	}
	for i, bias := range m.bias {
		total.Add(total, big.NewFloat(-bias*m.value(s, i)))
		if m.weights != nil {
			total.Add(total, big.NewFloat(-m.field(s, i)*m.value(s, i)/2))
		}
	}
	energy, _ := total.Float64()
	return energy + 0
}

type flip struct {
	Sweep, Neuron int
	On            bool
}

// loop is one run, a neuron at a time.
type loop struct {
	model
	settings    *client.RecallSettings
	run, repeat int
	bounds      []int        // of the partitions, which only the stale schedule depends on
	held        client.State // of no length if nothing is held
	state       client.State
	history     []client.State // after any given order, and after each sweep
	flips       []flip
}

func (l *loop) wants(seen client.State, i int, place uint64) bool {
	if l.held.Len() > 0 && l.held.On(i) {
		return l.state.On(i)
	}
	cut := -l.bias[i]
	if t := l.settings.Temperature; t > 0 {
		key := random.New(l.settings.Seed, random.Noise).With(l.run).With(max(len(l.history), 1))
		cut += float64(t / (1 - l.off) * key.Logistic(place))
	}
	return l.field(seen, i) >= cut
}

func (l *loop) update(seen client.State, i int, place uint64) {
	if on := l.wants(seen, i, place); on != l.state.On(i) {
		l.state.Set(i, on)
		l.flips = append(l.flips, flip{max(len(l.history), 1), i, on})
	}
}

func (l *loop) begin() {
	for k, i := range l.settings.Order {
		l.update(l.state, int(i), 1<<31+uint64(k))
	}
	l.history = []client.State{l.state.Clone()}
}

func (l *loop) sweep() {
	n, sweep, before := l.state.Len(), len(l.history), l.state.Clone()
	key := func(purpose random.Purpose) random.Key {
		return random.New(l.settings.Seed, purpose).With(l.repeat).With(sweep)
	}
	shuffled := make([]uint32, n)
	key(random.Order).Shuffle(shuffled)
	for i := range n {
		switch place := uint64(i); l.settings.Schedule {
		case client.Sequential:
			l.update(l.state, i, place)
		case client.Shuffled:
			l.update(l.state, int(shuffled[i]), place)
		case client.Random:
			l.update(l.state, key(random.Order).Below(place, n), place)
		case client.Synchronous:
			l.update(before, i, place)
		case client.Partial:
			if key(random.Fraction).Uniform(place) < l.settings.Fraction {
				l.update(before, i, place)
			}
		case client.Stale:
			seen := l.history[max(sweep-1-int(l.settings.Delay), 0)].Clone()
			own := slices.IndexFunc(l.bounds, func(bound int) bool { return bound > i })
			for j := l.bounds[own-1]; j < l.bounds[own]; j++ {
				seen.Set(j, l.state.On(j))
			}
			l.update(seen, i, place)
		}
	}
	l.history = append(l.history, l.state.Clone())
}

func (l *loop) stable() bool {
	for i := range l.state.Len() {
		if l.wants(l.state, i, 0) != l.state.On(i) {
			return false
		}
	}
	return true
}

func (l *loop) lag() int {
	if l.settings.Schedule == client.Stale && len(l.bounds) > 2 {
		return int(l.settings.Delay)
	}
	return 0
}

// settled reports whether the last sweep showed a fixed point.
func (l *loop) settled() bool {
	quiet := len(l.flips) == 0 || l.flips[len(l.flips)-1].Sweep+l.lag() < len(l.history)-1
	return l.settings.Temperature == 0 && quiet && l.stable()
}

// period is how many sweeps ago the run was last as it is now, lagging states included, or 0.
func (l *loop) period() int {
	now := len(l.history) - 1
	for period := 1; period <= now; period++ {
		same := true
		for age := 0; age <= l.lag(); age++ {
			same = same && l.history[max(now-age, 0)].Distance(l.history[max(now-period-age, 0)]) == 0
		}
		if same {
			return period
		}
	}
	return 0
}

func hebb(patterns []client.State) [][]float64 {
	return matrix(patterns[0].Len(), func(i, j int) (weight float64) {
		for _, x := range patterns {
			weight += bipolar(x.On(i) == x.On(j))
		}
		if i == j {
			return 0
		}
		return weight
	})
}

func storkey(patterns []client.State) [][]float64 {
	n := patterns[0].Len()
	w := matrix(n, func(int, int) float64 { return 0 })
	for _, pattern := range patterns {
		old, x := w, func(i int) float64 { return bipolar(pattern.On(i)) }
		h := func(i, j int) (sum float64) {
			for k := range n {
				if k != i && k != j {
					sum += old[i][k] * x(k)
				}
			}
			return sum
		}
		w = matrix(n, func(i, j int) float64 {
			if i == j {
				return 0
			}
			return old[i][j] + (x(i)*x(j)-x(i)*h(j, i)-h(i, j)*x(j))/float64(n)
		})
	}
	return w
}

// projection is by Gram and Schmidt.
func projection(patterns []client.State) [][]float64 {
	n := patterns[0].Len()
	w := matrix(n, func(int, int) float64 { return 0 })
	for _, pattern := range patterns {
		rest, square := make([]float64, n), 0.0
		for i := range rest {
			rest[i] = bipolar(pattern.On(i)) - model{weights: w, off: -1}.field(pattern, i)
			square += rest[i] * rest[i]
		}
		if old := w; square > 1e-9 {
			w = matrix(n, func(i, j int) float64 { return old[i][j] + rest[i]*rest[j]/square })
		}
	}
	for i := range w {
		w[i][i] = 0
	}
	return w
}

func matrix(n int, weight func(i, j int) float64) [][]float64 {
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = make([]float64, n)
		for j := range n {
			rows[i][j] = weight(i, j)
		}
	}
	return rows
}
