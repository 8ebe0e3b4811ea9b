package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

// daemon starts a process that runs until stopDaemons.
func (t *trial) daemon(program string, args ...any) *os.Process {
	command := t.command(program, args...)
	command.Stderr = os.Stderr
	check(command.Start())
	t.daemons = append(t.daemons, command)
	return command.Process
}

// stopDaemons also turns hopctl back to its embedded cluster.
func (t *trial) stopDaemons() {
	for _, daemon := range t.daemons {
		_ = daemon.Process.Kill() // it may have ended
	}
	for _, daemon := range t.daemons {
		_ = daemon.Wait() // reports the kill
	}
	t.daemons, t.server = nil, ""
}

// cluster turns hopctl to a new cluster of processes on loopback, and returns the nodes.
func (t *trial) cluster(count, threads int) (nodes []*os.Process) {
	t.stopDaemons()
	hopnode, gossip := filepath.Join(t.binaries, "hopnode"), freeAddress()
	t.server = freeAddress()
	t.daemon(hopnode, "--log-level", "error", "--coordinator", "--data-dir", must(os.MkdirTemp(t.dir, "nets")),
		"--listen", t.server, "--gossip", gossip)
	t.awaitNodes(0)
	for range count {
		nodes = append(nodes, t.daemon(hopnode, "--log-level", "error", "--join", gossip, "--threads", threads))
	}
	t.awaitNodes(count)
	return nodes
}

func (t *trial) awaitNodes(count int) {
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		status, err := ask(t.hopctlCommand("status"))
		if err == nil && len(status.Nodes) == count {
			return
		}
		check(t.ctx.Err())
		expect(time.Since(began) < 30*time.Second, "no cluster of %d nodes in 30 s: %v", count, err)
	}
}

// procField is the value of a line in one of Linux's /proc files, and empty on other systems.
func procField(file, name string) string {
	text, _ := os.ReadFile("/proc/" + file)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSuffix(strings.TrimSpace(value), " kB")
		}
	}
	return ""
}

// peakMemory is the most that any of these running processes has had resident, or zero if the system does not say.
func peakMemory(processes ...*os.Process) (peak uint64) {
	for _, process := range processes {
		kibibytes, _ := strconv.ParseUint(procField(fmt.Sprint(process.Pid, "/status"), "VmHWM"), 10, 64)
		peak = max(peak, kibibytes<<10)
	}
	return peak
}

// cost is what a command took, and the most bytes that it had resident.
type cost struct {
	took time.Duration
	peak uint64
}

// costOf runs a command and reads its peak memory every 2 ms. The figure that the system gives at the exit would
// include this process's own peak.
func costOf(command *exec.Cmd) (c cost) {
	var watching sync.WaitGroup
	c.took = must(execute(command, func(process *os.Process) {
		watching.Go(func() {
			for now := peakMemory(process); now > 0; now = peakMemory(process) {
				c.peak = now
				time.Sleep(2 * time.Millisecond)
			}
		})
	}))
	watching.Wait()
	return c
}
