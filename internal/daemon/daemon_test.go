//go:build unix

package daemon

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/credentials"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const asHopnode = "TEST_AS_HOPNODE"

func TestMain(m *testing.M) {
	if os.Getenv(asHopnode) != "" {
		os.Exit(Main())
	}
	m.Run()
}

func hopnode(t *testing.T, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), os.Args[0], args...)
	command.Env = append(os.Environ(), asHopnode+"=1")
	return command
}

type process struct {
	*exec.Cmd      `json:"-"`
	Listen, Gossip string
	log            string // the file with the lines after those addresses
}

// start returns when the process has logged its addresses.
func start(t *testing.T, args ...string) process {
	p := process{Cmd: hopnode(t, append(args, "--log-json")...)}
	pipe, err := p.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, p.Start())
	t.Cleanup(func() { _ = p.Wait() })
	for log := bufio.NewScanner(pipe); p.Gossip == ""; {
		require.True(t, log.Scan())
		require.NoError(t, json.Unmarshal(log.Bytes(), &p), log.Text())
	}
	p.log = filepath.Join(t.TempDir(), "log")
	file, err := os.Create(p.log)
	require.NoError(t, err)
	go func() {
		defer file.Close()
		_, _ = io.Copy(file, pipe)
	}()
	return p
}

func TestSignalsChangeNoAnswer(t *testing.T) {
	dir := t.TempDir()
	head := start(t, "--coordinator", "--data-dir", dir, "--listen", "127.0.0.1:0", "--gossip", "127.0.0.1:0")
	var nodes []process
	for range 5 {
		nodes = append(nodes, start(t, "--join", head.Gossip, "--threads", "1"))
	}
	c, err := client.Dial(head.Listen, "")
	require.NoError(t, err)
	defer c.Close()
	status := func() *client.Status {
		status, err := c.Status(t.Context())
		require.NoError(t, err)
		return status
	}
	require.Eventually(t, func() bool { return len(status().Nodes) == 5 }, time.Minute, 20*time.Millisecond)
	net := client.Memory(200, client.Hebb, nil)
	net.Spec.GetMemory().Random = 9
	_, err = c.Create(t.Context(), "memory", net)
	require.NoError(t, err)

	// run calls fault in the middle of a run, which delays keep from running ahead.
	run := func(fault func()) (states []string) {
		_, err := c.Watch(t.Context(), client.Recall{
			Net: "memory", Execution: &client.Execution{LinkDelay: durationpb.New(10 * time.Millisecond)},
			Settings: &client.RecallSettings{Schedule: client.Synchronous, Temperature: 200, Sweeps: 60, Record: &pb.Record{States: true}},
		}, client.Watcher{Sample: func(sample client.Sample) error {
			if states = append(states, sample.State.String()); len(states) == 2 {
				fault()
			}
			return nil
		}})
		require.NoError(t, err)
		return states
	}
	want := run(func() {})
	for k, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL, syscall.SIGSTOP} {
		assert.Equal(t, want, run(func() { require.NoError(t, nodes[k].Process.Signal(signal)) }), signal)
		assert.Equal(t, k > 0, status().Recoveries > 0, signal)
	}
	assert.NoError(t, nodes[0].Wait(), "a drained node exits with status 0")
	require.NoError(t, nodes[2].Process.Signal(syscall.SIGCONT))
	require.Eventually(t, func() bool { return len(status().Nodes) == 3 }, time.Minute, 20*time.Millisecond, "a thawed node comes back")

	assert.Equal(t, want, run(func() {
		require.NoError(t, head.Process.Kill())
		require.Error(t, head.Wait())
		start(t, "--coordinator", "--data-dir", dir, "--listen", head.Listen, "--gossip", head.Gossip)
	}))
}

func TestBadFlagsAreExplained(t *testing.T) {
	for args, want := range map[string]string{
		"":                                   "give --join",
		"--coordinator":                      "needs --data-dir",
		"--join 7946":                        "HOST:PORT",
		"--join 127.0.0.1:1 --memory lots":   "such as 512MiB",
		"--join 127.0.0.1:1 --advertise pod": "takes an IP address",
		"--join 127.0.0.1:1 --health 8080":   "--health",
	} {
		command := hopnode(t, strings.Fields(args)...)
		output, _ := command.CombinedOutput()
		assert.Equal(t, 2, command.ProcessState.ExitCode(), args)
		assert.Contains(t, string(output), want)
	}
}

func TestATakenAddressNamesItsFlag(t *testing.T) {
	head := start(t, "--coordinator", "--data-dir", t.TempDir(), "--listen", "127.0.0.1:0", "--gossip", "127.0.0.1:0")
	for _, flag := range []string{"--listen", "--gossip", "--health", "--metrics"} {
		command := hopnode(t, "--join", head.Gossip, flag, head.Listen)
		output, _ := command.CombinedOutput()
		assert.Equal(t, 1, command.ProcessState.ExitCode(), flag)
		assert.Contains(t, string(output), "the address of "+flag)
	}
}

func TestAFailedRenewalIsLoggedAsJSON(t *testing.T) {
	certs := t.TempDir()
	require.NoError(t, credentials.Write(certs))
	own := filepath.Join(certs, "node")
	head := start(t, "--coordinator", "--data-dir", t.TempDir(), "--listen", "127.0.0.1:0", "--gossip", "127.0.0.1:0", "--tls-dir", own)
	require.NoError(t, os.Remove(filepath.Join(own, "tls.key")))
	c, err := client.Dial(head.Listen, filepath.Join(certs, "client"))
	require.NoError(t, err)
	defer c.Close()
	_, err = c.Status(t.Context())
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		log, _ := os.ReadFile(head.log)
		return strings.Contains(string(log), `"msg":"keeping the previous certificate"`)
	}, 10*time.Second, 10*time.Millisecond)
}
