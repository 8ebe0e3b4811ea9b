package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/format"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func TestVerdict(t *testing.T) {
	ratio, size := goal{floor: 2, aim: 6}, goal{time: time.Second, memory: 100}
	for _, c := range []struct {
		figure
		want string
	}{
		{figure{ours: 10, theirs: 19, goal: ratio}, "**no**"},
		{figure{ours: 10, theirs: 21, goal: ratio}, "yes"},
		{figure{ours: 10, theirs: 61, goal: ratio}, "aim"},
		{figure{ours: 10, theirs: 61, goal: ratio, worse: true}, "**no**"},
		{figure{ours: 10, goal: ratio}, ""},
		{figure{ours: 10, peak: 100, goal: size}, "yes"},
		{figure{ours: 10, peak: 101, goal: size}, "**no**"},
		{figure{ours: time.Minute, peak: 1, goal: size}, "**no**"},
		{figure{ours: 10, goal: size}, ""},
	} {
		assert.Equal(t, c.want, c.verdict(), "%+v", c.figure)
	}
}

func TestFormatTime(t *testing.T) {
	for d, want := range map[time.Duration]string{1_149_600: "1.15 ms", 38_249: "38.2 µs", 999_700_000: "1 s", time.Minute: "60 s"} {
		assert.Equal(t, want, formatTime(d))
	}
}

func TestFailureEndsItsRow(t *testing.T) {
	var dir string
	err := suite{}.try(t.Context(), "", func(row *trial) {
		dir = row.dir
		expect(false, "%d are wrong", 3)
		t.Error("the row went on")
	})
	require.EqualError(t, err, "3 are wrong")
	assert.NoDirExists(t, dir)
}

func TestSpinGlassRestsWhereItsFileDoes(t *testing.T) {
	require.NoError(t, suite{}.try(t.Context(), "", func(row *trial) {
		const neurons = 7 // odd, so that fields can be zero
		glass := row.spinGlass(neurons)
		weights, resting := must(format.ReadArray(row.path(glass.save(row)))).Values, 0
		for bits := range uint64(1 << neurons) {
			state, rests := client.NewState(neurons), true
			state.Words()[0] = bits
			for i := range neurons {
				var field float64
				for j := range neurons {
					field += weights[i*neurons+j] * (2*float64(bits>>j&1) - 1)
				}
				rests = rests && field >= 0 == state.On(i)
			}
			if assert.Equal(t, rests, glass.rests(state), "%v", state); rests {
				resting++
			}
		}
		assert.Positive(t, resting)
	}))
}

// The sizes are not those of the published table.
func TestModelPredictsTraffic(t *testing.T) {
	require.NoError(t, suite{}.try(t.Context(), "", func(row *trial) {
		for _, layout := range []pb.Layout{factored, dense} {
			c := call{layout: layout, nodes: 3, neurons: 2000, patterns: 64}
			c.onNodes(row, func() {
				for _, c.dynamics = range allDynamics {
					traffic := c.run(row, 0).Traffic
					assert.EqualValues(t, c.rounds(), traffic.Rounds, "%v %s", layout, c.name)
					assert.InEpsilon(t, c.bytes(), traffic.Bytes, 0.1, "%v %s", layout, c.name)
				}
			})
		}
	}))
}
