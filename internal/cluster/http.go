package cluster

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
)

// serveHTTP serves health and metrics in plain text, since probes and scrapers have no certificate. They may share
// an address.
func (p *Process) serveHTTP(registry *prometheus.Registry) error {
	muxes := map[string]*http.ServeMux{p.config.Health: http.NewServeMux(), p.config.Metrics: http.NewServeMux()}
	probes, health := muxes[p.config.Health], grpc.NewServer()
	grpc_health_v1.RegisterHealthServer(health, p.health)
	probes.Handle("POST /"+grpc_health_v1.Health_ServiceDesc.ServiceName+"/", health)
	probes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") })
	probes.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if p.ctx.Err() != nil || p.node != nil && !p.node.Connected() {
			http.Error(w, "draining, or without a coordinator", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	})
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	muxes[p.config.Metrics].Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))

	delete(muxes, "")
	for address, mux := range muxes {
		listener, err := net.Listen("tcp", address)
		if err != nil && address == p.config.Health {
			return cannotListen("--health", err)
		} else if err != nil {
			return cannotListen("--metrics", err)
		}
		server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, Protocols: &http.Protocols{}}
		server.Protocols.SetHTTP1(true)
		server.Protocols.SetUnencryptedHTTP2(true)
		p.closers = append(p.closers, server.Close)
		p.running.Go(func() { _ = server.Serve(listener) }) // it ends with Close
	}
	return nil
}
