package cluster

import (
	"slices"
	"time"

	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/hopnet-project/hopnet/coordinator"
	"github.com/hopnet-project/hopnet/internal/membership"
	"github.com/hopnet-project/hopnet/internal/version"
)

const (
	lookEvery = 250 * time.Millisecond // for the coordinator or for nodes, while either is missing
	// A node that has a coordinator joins again now and then: if that one's machine died, its stream is slow to end.
	rejoinEvery = 4 * time.Second
	warnAfter   = 2 * time.Second
	warnEvery   = 30 * time.Second
)

// pause waits before the next look, and reports whether there is to be one.
func (p *Process) pause(early <-chan struct{}) bool {
	select {
	case <-early:
	case <-time.After(lookEvery):
	case <-p.ctx.Done():
	}
	return p.ctx.Err() == nil
}

func (p *Process) lookForNodes() {
	for p.pause(p.gossip.Changed()) {
		var nodes []coordinator.Node
		for _, m := range p.gossip.Members() {
			if !m.Coordinator {
				nodes = append(nodes, coordinator.Node{ID: m.ID, Name: m.Name, Address: m.Address(), Protocol: m.Protocol})
			}
		}
		p.coordinator.Discover(nodes)
	}
}

// lookForCoordinator joins again and again: only that heals a long partition, or finds a coordinator that has restarted.
func (p *Process) lookForCoordinator() {
	var joined time.Time
	warn := time.Now().Add(warnAfter)
	for more := true; more; more = p.pause(nil) {
		connected, serving := p.node.Connected(), grpc_health_v1.HealthCheckResponse_NOT_SERVING
		if connected {
			serving, warn = grpc_health_v1.HealthCheckResponse_SERVING, time.Now().Add(warnAfter)
		}
		if p.health.SetServingStatus("", serving); connected && time.Since(joined) < rejoinEvery {
			continue
		}
		err := p.gossip.Join(p.config.Join)
		if joined = time.Now(); !connected && joined.After(warn) {
			p.explainWait(err)
			warn = joined.Add(warnEvery)
		}
	}
}

// explainWait logs why no coordinator is using the node.
func (p *Process) explainWait(joining error) {
	log, members := p.config.Log.With("join", p.config.Join), p.gossip.Members()
	switch head := slices.IndexFunc(members, func(m membership.Member) bool { return m.Coordinator }); {
	case joining != nil:
		log.Warn("waiting for the coordinator; check that it runs, with the same gossip key", "cause", joining)
	case head < 0:
		log.Warn("waiting for the coordinator, which the processes at that address do not know")
	case members[head].Protocol != version.Protocol:
		log.Warn("the coordinator speaks another protocol version", "its", members[head].Protocol, "ours", version.Protocol)
	default:
		log.Warn("the coordinator has not connected; check --listen, --advertise and the certificates", "listen", p.Address())
	}
}
