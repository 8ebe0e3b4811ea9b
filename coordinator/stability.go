package coordinator

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/stability"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Stability measures a net's weights on the nodes, applies the tests, and if asked makes runs on the same shards.
func (c *Coordinator) Stability(ctx context.Context, request *pb.StabilityRequest) (*pb.StabilityResponse, error) {
	scope := c.config.Store.Scope()
	defer scope.Close()
	n, err := c.open(ctx, scope, request.Net, request.Execution)
	if err != nil {
		return nil, err
	}
	d, err := dynamicsOf(request, n)
	if err != nil {
		return nil, err
	}
	runs, err := simulatedRuns(request.Simulate, n)
	if err != nil {
		return nil, err
	}
	l, err := c.occupy(ctx, demand{
		kind: "stability", net: n.expanded(), execution: request.Execution, batches: 1,
		batchBytes: func(load *pb.LoadJob) uint64 {
			return max(layout.CriteriaBytes(load), layout.EulerBytes(load, &pb.EulerJob{Settings: &pb.EvolveSettings{}}, 2*pairsInStretch(runs, n)))
		},
	})
	if err != nil {
		return nil, err
	}
	defer l.release()
	job := &pb.CriteriaJob{Seed: request.Seed, Steps: l.net.lanczosSteps()}
	results, err := l.run(ctx, l.everywhere(&pb.Job{Kind: &pb.Job_Criteria{Criteria: job}}), nil)
	if err != nil {
		return nil, err
	}
	response := stability.Judge(results[0].GetCriteria(), d)
	response.Net, response.Settings = n.describe(), &pb.EvolveSettings{Activation: d.Activation, Gain: d.Gain, Tau: d.LongestTau}
	if runs > 0 {
		if response.Simulation, err = l.simulate(ctx, request, response, d, runs); err != nil {
			return nil, err
		}
	}
	response.Summary = l.summary()
	return response, nil
}

// dynamicsOf checks a request's settings, and fills in the defaults that evolve has.
func dynamicsOf(request *pb.StabilityRequest, n *net) (d stability.Dynamics, err error) {
	taus := request.TimeConstants
	if len(taus) == 0 {
		taus = []float64{cmp.Or(request.Tau, 1)}
	} else if len(taus) != n.neurons() {
		return d, invalid("there are %d time constants for %d neurons", len(taus), n.neurons())
	}
	d.ShortestTau, d.LongestTau = slices.Min(taus), slices.Max(taus)
	if math.IsInf(d.LongestTau, 1) {
		return d, invalid("no stability test applies to a net without decay; give a finite tau")
	} else if !(d.ShortestTau >= 1/maxSetting && d.LongestTau <= maxSetting) {
		return d, invalid("a time constant lies between %g and %g, and these go from %g to %g", 1/maxSetting, maxSetting, d.ShortestTau, d.LongestTau)
	}
	given := &pb.EvolveSettings{Activation: request.Activation, Gain: request.Gain, Dt: cmp.Or(request.Simulate.GetDt(), 1), Steps: request.Simulate.GetSteps()}
	settings, err := evolveSettings(given, n, false, 0)
	d.Activation, d.Gain = settings.GetActivation(), settings.GetGain()
	return d, err
}

// expanded is a passing copy of a small factored net in dense rows, of which every test can be made in full. Of any
// other net it is the net itself.
func (n *net) expanded() *net {
	const mostNeurons, mostPatterns = 2048, 1 << 14
	if n.Layout != pb.Layout_LAYOUT_FACTORED || n.neurons() > mostNeurons || n.patterns() > mostPatterns {
		return n
	}
	dense := passingCopy(n.scope, n.Manifest)
	dense.Layout = pb.Layout_LAYOUT_DENSE
	return dense
}

// lanczosSteps shares out a fixed amount of work, counted in dense weights, and so does not depend on the cluster.
func (n *net) lanczosSteps() uint32 {
	const work, least, most = 1 << 36, 32, 900
	const neuronCost, entryCost = 256, 32
	neurons := float64(n.neurons())
	product := neurons * neurons
	switch {
	case n.Layout == pb.Layout_LAYOUT_FACTORED:
		product = neurons * float64(n.patterns())
	case n.Layout == pb.Layout_LAYOUT_SPARSE && n.Weights != nil:
		product = entryCost * float64(n.Weights.Size/layout.EntrySize)
	}
	return uint32(max(least, min(work/(product+neuronCost*neurons), most)))
}
