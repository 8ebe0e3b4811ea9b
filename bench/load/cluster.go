package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// asHopnode, in the environment, makes this program hopnode, so that it measures the code that it was built from.
const asHopnode = "LOAD_AS_HOPNODE"

type cluster struct {
	dir, address string
	processes    []process
}

type process struct {
	*exec.Cmd
	name, metrics string
}

// addresses is part of a process's first line of log.
type addresses struct{ Listen, Gossip string }

func startCluster(ctx context.Context, nodes int) (*cluster, error) {
	dir, err := os.MkdirTemp("", "hopnet-load")
	if err != nil {
		return nil, err
	}
	c := &cluster{dir: dir}
	head, err := c.start(ctx, "coordinator", "--coordinator", "--data-dir", dir)
	for k := 0; k < nodes && err == nil; k++ {
		_, err = c.start(ctx, fmt.Sprint("node-", k), "--join", head.Gossip)
	}
	if c.address = head.Listen; err != nil {
		return nil, errors.Join(err, c.close())
	}
	return c, nil
}

func (c *cluster) start(ctx context.Context, name string, args ...string) (at addresses, err error) {
	const anyPort = "127.0.0.1:0"
	self, err := os.Executable()
	if err != nil {
		return at, err
	}
	free, err := net.Listen("tcp", anyPort)
	if err != nil {
		return at, err
	}
	p := process{name: name, metrics: free.Addr().String()}
	p.Cmd = exec.CommandContext(ctx, self, append(args, "--name", name, "--listen", anyPort, "--gossip", anyPort, "--metrics", p.metrics, "--log-json")...)
	p.Env = append(os.Environ(), asHopnode+"=1")
	log, err := p.StderrPipe()
	if err = errors.Join(err, free.Close()); err != nil {
		return at, err
	}
	if err := p.Start(); err != nil {
		return at, err
	}
	c.processes = append(c.processes, p)
	for lines := bufio.NewScanner(log); at.Gossip == ""; {
		if !lines.Scan() || json.Unmarshal(lines.Bytes(), &at) != nil {
			return at, fmt.Errorf("%s did not start: %s", name, lines.Text())
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return at, nil
}

func (c *cluster) close() error {
	for _, p := range c.processes {
		_, _ = p.Process.Kill(), p.Wait() // being killed is an error to Wait
	}
	return os.RemoveAll(c.dir)
}

// usage is what a process's own metrics say.
type usage struct {
	name                             string
	cpuSeconds, resident, goroutines float64
}

func (c *cluster) usage() ([]usage, error) {
	var all []usage
	for _, p := range c.processes {
		reply, err := http.Get("http://" + p.metrics + "/metrics")
		if err != nil {
			return nil, err
		}
		parser := expfmt.NewTextParser(model.UTF8Validation)
		families, err := parser.TextToMetricFamilies(reply.Body)
		if err = errors.Join(err, reply.Body.Close()); err != nil {
			return nil, err
		}
		value := func(name string) (sum float64) {
			for _, metric := range families[name].GetMetric() {
				sum += metric.GetGauge().GetValue() + metric.GetCounter().GetValue()
			}
			return sum
		}
		all = append(all, usage{p.name, value("process_cpu_seconds_total"), value("process_resident_memory_bytes"), value("go_goroutines")})
	}
	return all, nil
}
