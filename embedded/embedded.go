// Package embedded runs a hopnet cluster within the process: the same coordinator and nodes as hopnode's, exchanging
// the same messages.
package embedded

import (
	"context"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/cluster"
)

// Config has the fields DataDir, where nets are kept; Nodes, 1 by default; Threads and Memory, in all, the machine's by
// default; and Loopback, which makes the nodes talk gRPC on 127.0.0.1.
type Config = cluster.Embedding

// Cluster is a client of a cluster that it owns.
type Cluster struct {
	*client.Client
	running *cluster.Embedded
}

// Start returns a cluster whose nodes take work. The caller closes it.
func Start(ctx context.Context, config Config) (*Cluster, error) {
	running, err := cluster.Embed(ctx, config)
	if err != nil {
		return nil, err
	}
	return &Cluster{client.New(running.Conn), running}, nil
}

// Close stops the cluster and waits for its work to end.
func (c *Cluster) Close() error { return c.running.Close() }
