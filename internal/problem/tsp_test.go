package problem_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func TestPenaltyAndParkFindToursOfAFewCities(t *testing.T) {
	c, err := embedded.Start(t.Context(), embedded.Config{DataDir: t.TempDir()})
	require.NoError(t, err)
	defer c.Close()
	x, y := []float64{0, 1, 1, 0, 0.5}, []float64{0, 1, 0, 1, 0.2} // the corners give the longest legs
	for _, method := range []pb.TspMethod{pb.TspMethod_TSP_METHOD_PENALTY, pb.TspMethod_TSP_METHOD_PARK} {
		for n := 2; n <= len(x); n++ {
			distances := make([]float64, n*n)
			for k := range distances {
				distances[k] = math.Hypot(x[k/n]-x[k%n], y[k/n]-y[k%n])
			}
			tour := client.Tsp(distances, &client.TspOptions{Method: method, X: x[:n], Y: y[:n]})
			solved, err := c.Solve(t.Context(), client.Solve{Problem: tour, Settings: &client.SolveSettings{Runs: 10}})
			require.NoError(t, err)
			assert.Len(t, solved.Solution, n, "%v", method)
		}
	}
}
