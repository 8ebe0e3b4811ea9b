package node

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hopnet-project/hopnet/internal/round"
)

type metrics struct {
	updates, messages, bytes prometheus.Counter
	waits                    map[round.Wait]prometheus.Counter
	shards                   prometheus.Gauge
}

func newMetrics(registerer prometheus.Registerer) *metrics {
	with := promauto.With(registerer)
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	m := &metrics{
		updates:  counter("hopnet_updates_total", "Neuron updates, over all runs."),
		messages: counter("hopnet_deltas_total", "Deltas sent to other partitions."),
		bytes:    counter("hopnet_delta_bytes_total", "Payload of the deltas sent to other partitions."),
		waits:    map[round.Wait]prometheus.Counter{},
		shards:   with.NewGauge(prometheus.GaugeOpts{Name: "hopnet_shards", Help: "Partitions that are loaded."}),
	}
	waits := with.NewCounterVec(prometheus.CounterOpts{
		Name: "hopnet_wait_seconds_total", Help: "Time that jobs have waited for the token, a barrier or the coordinator.",
	}, []string{"for"})
	for _, wait := range []round.Wait{round.ForToken, round.ForBarrier, round.ForCoordinator} {
		m.waits[wait] = waits.WithLabelValues(string(wait))
	}
	return m
}
