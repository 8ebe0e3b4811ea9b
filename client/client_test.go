package client_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
)

func startCluster(t *testing.T) *embedded.Cluster {
	c, err := embedded.Start(t.Context(), embedded.Config{DataDir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return c
}

// Patterns that come from another server can fail with the code of a lost coordinator.
func TestAnErrorOfTheCallersPatternsIsNotRetried(t *testing.T) {
	c, failure, passes := startCluster(t), status.Error(codes.Unavailable, "the source is down"), 0
	_, err := c.Create(t.Context(), "net", client.Memory(4, client.Hebb, func(yield func(client.Pattern, error) bool) {
		if passes++; yield(client.Pattern{Bits: client.NewState(4)}, nil) {
			yield(client.Pattern{}, failure)
		}
	}))
	assert.Equal(t, failure, err)
	assert.Equal(t, 1, passes)
	nets, err := c.List(t.Context())
	require.NoError(t, err)
	assert.Empty(t, nets)
}

func TestExportNeedsADescribedNet(t *testing.T) {
	c := startCluster(t)
	_, err := c.Create(t.Context(), "pair", client.Matrix([][]float64{{0, 1}, {1, 0}}))
	require.NoError(t, err)
	err = c.ExportWeights(t.Context(), &client.Net{Name: "pair"}, func([]float64) error { return assert.AnError })
	assert.True(t, client.IsBadInput(err), err)
}
