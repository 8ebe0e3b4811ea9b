package coordinator

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hopnet-project/hopnet/internal/version"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Status describes the cluster.
func (c *Coordinator) Status(context.Context, *pb.StatusRequest) (*pb.StatusResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	response := &pb.StatusResponse{Version: version.String(), Refused: slices.Sorted(maps.Values(c.refused)), Recoveries: c.recoveries}
	for _, m := range c.usable() {
		node := &pb.NodeStatus{
			Name: m.Name, Address: m.Address, Version: m.beat.Version, Kernel: m.beat.Kernel,
			Threads: m.beat.Threads, Memory: m.beat.Memory, MemoryUsed: m.used, Jobs: m.beat.Jobs,
		}
		for _, s := range m.shards {
			node.Shards = append(node.Shards, &pb.Shard{
				Net: s.net, Partition: &pb.Partition{Node: m.Name, First: s.key.first, Count: s.key.count, Bytes: s.bytes},
			})
		}
		slices.SortFunc(node.Shards, func(a, b *pb.Shard) int {
			return cmp.Or(cmp.Compare(a.Net, b.Net), cmp.Compare(a.Partition.First, b.Partition.First))
		})
		response.Nodes = append(response.Nodes, node)
	}
	for _, l := range slices.AppendSeq(slices.Clone(c.waiting), maps.Keys(c.running)) {
		response.Work = append(response.Work, &pb.Work{Kind: l.kind, Net: l.net.Name, Seconds: time.Since(l.began).Seconds(), Waiting: l.teams == nil})
	}
	slices.SortFunc(response.Work, func(a, b *pb.Work) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return response, nil
}

type metrics struct {
	runs  *prometheus.CounterVec
	calls *prometheus.HistogramVec
}

func newMetrics(registerer prometheus.Registerer, c *Coordinator) *metrics {
	with := promauto.With(registerer)
	locked := func(read func() float64) func() float64 {
		return func() float64 {
			c.mu.Lock()
			defer c.mu.Unlock()
			return read()
		}
	}
	gauge := func(name, help string, read func() float64) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, locked(read))
	}
	overNodes := func(of func(*member) uint64) func() float64 {
		return func() (sum float64) {
			for _, m := range c.usable() {
				sum += float64(of(m))
			}
			return sum
		}
	}
	gauge("hopnet_nodes", "Nodes that take work.", overNodes(func(*member) uint64 { return 1 }))
	gauge("hopnet_memory_bytes", "Memory that the nodes have for nets and runs.", overNodes((*member).capacity))
	gauge("hopnet_memory_used_bytes", "Memory given to shards and running calls.", overNodes(func(m *member) uint64 { return m.used }))
	gauge("hopnet_calls_running", "Calls that hold memory on the nodes.", func() float64 { return float64(len(c.running)) })
	gauge("hopnet_calls_waiting", "Calls in the queue.", func() float64 { return float64(len(c.waiting)) })
	with.NewCounterFunc(prometheus.CounterOpts{Name: "hopnet_recoveries_total", Help: "Batches replayed after a loss."},
		locked(func() float64 { return float64(c.recoveries) }))
	return &metrics{
		runs: with.NewCounterVec(prometheus.CounterOpts{Name: "hopnet_runs_total", Help: "Runs that have ended."}, []string{"kind"}),
		calls: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "hopnet_call_seconds", Help: "The time of calls on the nodes.", Buckets: prometheus.ExponentialBuckets(0.0005, 4, 12),
		}, []string{"kind"}),
	}
}
