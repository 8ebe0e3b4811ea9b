// Package conformance tests the whole engine through the client, against plain loops, embedded and over gRPC.
package conformance

import (
	"context"
	"flag"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may choose another
	_ = flag.Set("rapid.nofailfile", "true")
	goleak.VerifyTestMain(m)
}

var ctx = context.Background()

func start(t *testing.T, config embedded.Config) *client.Client {
	t.Helper()
	config.DataDir = t.TempDir()
	cluster, err := embedded.Start(ctx, config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, cluster.Close()) })
	return cluster.Client
}

// onEachCluster runs a test on seven nodes that share queues, and on three that talk gRPC.
func onEachCluster(t *testing.T, test func(t *testing.T, c *client.Client)) {
	t.Run("embedded", func(t *testing.T) { test(t, start(t, embedded.Config{Nodes: 7})) })
	t.Run("grpc", func(t *testing.T) { test(t, start(t, embedded.Config{Nodes: 3, Loopback: true})) })
}

func states(texts ...string) []client.State {
	parsed := make([]client.State, len(texts))
	for k, text := range texts {
		var err error
		if parsed[k], err = client.ParseState(text); err != nil {
			panic(err)
		}
	}
	return parsed
}

func memory(rule client.Rule, patterns []client.State) client.NewNet {
	var named []client.Pattern
	for _, pattern := range patterns {
		named = append(named, client.Pattern{Bits: pattern})
	}
	return client.Memory(patterns[0].Len(), rule, client.PatternsOf(named...))
}

// create makes the net "n".
func create(t require.TestingT, c *client.Client, net client.NewNet) *client.Net {
	net.Replace = true
	change, err := c.Create(ctx, "n", net)
	require.NoError(t, err)
	return change.Net
}

func weightsOf(t require.TestingT, c *client.Client, net *client.Net) (rows [][]float64) {
	require.NoError(t, c.ExportWeights(ctx, net, func(row []float64) error {
		rows = append(rows, slices.Clone(row))
		return nil
	}))
	return rows
}

func recall(t require.TestingT, c *client.Client, r client.Recall) []client.Run {
	r.Net = "n"
	runs, err := c.Recall(ctx, r)
	require.NoError(t, err)
	return runs
}
