package quadratic

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/weights"
)

func randomModel(r *rand.Rand, form Form, n int, draw func() float64) Model {
	m := Model{Form: form, Linear: make([]float64, n), Maximize: form == IndependentSet || r.IntN(2) == 0, Penalty: DefaultPenalty}
	for i := range n {
		if form != MaxCut {
			m.Linear[i] = draw()
		}
		for j := i + 1; j < n; j++ {
			if r.IntN(3) == 0 {
				m.Pairs = append(m.Pairs, Pair{Row: uint32(i), Column: uint32(j), Weight: draw()})
			}
		}
	}
	return m
}

func randomStates(r *rand.Rand, count, n int) (states []bitvec.Vector) {
	for range count {
		state := bitvec.New(n)
		for i := range n {
			state.Set(i, r.IntN(2) == 0)
		}
		states = append(states, state)
	}
	return states
}

// objective is the definition, with no rounding before the end.
func objective(m Model, state bitvec.Vector) float64 {
	sum := new(big.Float).SetPrec(4096)
	value := func(i uint32) float64 {
		switch {
		case state.On(int(i)):
			return 1
		case m.Form == Ising:
			return -1
		}
		return 0
	}
	for i, term := range m.Linear {
		sum.Add(sum, big.NewFloat(term*value(uint32(i))))
	}
	for _, p := range m.Pairs {
		if m.Form == MaxCut {
			sum.Add(sum, big.NewFloat(p.Weight*math.Abs(value(p.Row)-value(p.Column))))
		} else if m.Form != IndependentSet {
			sum.Add(sum, big.NewFloat(p.Weight*value(p.Row)*value(p.Column)))
		}
	}
	nearest, _ := sum.Float64()
	return nearest
}

func TestObjectivesAreExactOverTheWholeRange(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, draw := range []func() float64{
		func() float64 { return float64(r.IntN(5) - 2) },
		func() float64 { return float64(r.Int64()) },
		r.NormFloat64,
		func() float64 { return math.Ldexp(r.NormFloat64(), r.IntN(1550)-1070) },
	} {
		for form := range IndependentSet + 1 {
			m := randomModel(r, form, 70, draw)
			states := randomStates(r, 1+r.IntN(64), 70)
			for k, answer := range NewNet(m).Answers(states) {
				require.Equal(t, objective(m, states[k]), answer.Objective, "form %d", form)
			}
		}
	}
}

func TestASetWithAnEdgeIsNotValid(t *testing.T) {
	n := NewNet(Model{Form: IndependentSet, Linear: []float64{1, 2, 4}, Pairs: []Pair{{Row: 0, Column: 2}}, Maximize: true, Penalty: 2})
	var states []bitvec.Vector
	for _, text := range []string{"110", "101", "000"} {
		state, err := bitvec.Parse(text)
		require.NoError(t, err)
		states = append(states, state)
	}
	assert.Equal(t, []Answer{{true, 3}, {false, 5}, {true, 0}}, n.Answers(states))
}

func energy(t *testing.T, n *Net, state bitvec.Vector) (e float64) {
	value := func(i int) float64 {
		if state.On(i) {
			return 1
		}
		return 1 - n.step()
	}
	require.NoError(t, n.Rows(func(row weights.Row) error {
		require.True(t, slices.IsSorted(row.Columns))
		for k, weight := range row.Values {
			e -= weight * value(row.Index) * value(row.Column(k)) / 2
		}
		e -= n.Input[row.Index] * value(row.Index)
		return nil
	}))
	return e
}

// A lost diagonal, a pair counted twice or a wrong sign would each break the proportion.
func TestEnergyFollowsTheObjective(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for _, form := range []Form{MaxCut, QUBO, Ising, MaxCut, QUBO, Ising} {
		m := randomModel(r, form, 40, r.NormFloat64)
		n, states := NewNet(m), randomStates(r, 8, 40)
		for _, state := range states[1:] {
			gained := m.gain() * (objective(m, state) - objective(m, states[0]))
			assert.InDelta(t, gained, n.Worth()*(energy(t, n, states[0])-energy(t, n, state)), 1e-9)
		}
	}
}

func TestMultiplesOfOneUnitBecomeSmallIntegers(t *testing.T) {
	pairs := []Pair{{Row: 0, Column: 1, Weight: 4e-7}, {Row: 1, Column: 2, Weight: -1e-7}}
	n := NewNet(Model{Form: Ising, Linear: []float64{2e-7, 0, 1e30}, Pairs: pairs})
	assert.Equal(t, []float64{-4, 1}, []float64{n.weight(pairs[0]), n.weight(pairs[1])})
	assert.Equal(t, []float64{-2, 0, -2}, n.Input, "a bias that decides its neuron shrinks")
}

func TestCoolingFollowsTheScale(t *testing.T) {
	coolingAt := func(scale float64) Cooling {
		r := rand.New(rand.NewPCG(3, 3))
		n := NewNet(randomModel(r, QUBO, 50, func() float64 { return scale * r.NormFloat64() }))
		c := n.Cooling(randomStates(r, 8, 50))
		return Cooling{c.Hot * n.Worth() / scale, c.Cold * n.Worth() / scale}
	}
	want := coolingAt(1)
	for _, scale := range []float64{1e-300, 1e-6, 1e140} {
		got := coolingAt(scale)
		assert.InEpsilon(t, want.Hot, got.Hot, 0.05)
		assert.InEpsilon(t, want.Cold, got.Cold, 0.05)
	}
}

func TestStairsFallFromHotToCold(t *testing.T) {
	for _, c := range []Cooling{{8, 4}, {8, 1}, {8, 1e-9}, {8, 0}, {3, 3}, {0, 0}, {1e150, 1e-150}} {
		for _, sweeps := range []int{1, 5, 1 << 30} {
			stairs := c.Stairs(sweeps)
			require.Len(t, stairs, min(sweeps, maxStairs))
			path := slices.Concat([]float64{c.Hot}, stairs, []float64{c.Cold})
			for k, temperature := range path[1:] {
				require.True(t, temperature <= path[k], "%v: %v", c, path)
			}
		}
	}
	assert.Equal(t, []float64{7, 5, 3, 1}, Cooling{8, 0}.Stairs(4))
	assert.InEpsilon(t, 1e-9, Cooling{8, 1e-9}.Stairs(1000)[maxStairs-1], 0.2)
}
