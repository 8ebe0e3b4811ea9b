package cluster

import (
	"context"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/credentials"
	"github.com/hopnet-project/hopnet/internal/membership"
	"github.com/hopnet-project/hopnet/internal/version"
	"github.com/hopnet-project/hopnet/internal/wire"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func start(t *testing.T, config Config) *Process {
	if config.Log = quiet; config.Listen == "" {
		config.Listen, config.Gossip = anyPort, anyPort
	}
	p, err := Start(config)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Close()) })
	return p
}

func dial(t *testing.T, p *Process, tlsDir string) *client.Client {
	c, err := client.Dial(p.Address(), tlsDir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return c
}

func hasNodes(count int) func(*client.Status) bool {
	return func(s *client.Status) bool { return len(s.Nodes) == count }
}

// startCluster returns the coordinator and then the nodes, and a client.
func startCluster(t *testing.T, nodes int, tlsDir string) ([]*Process, *client.Client) {
	all := []*Process{start(t, Config{Coordinator: true, DataDir: t.TempDir(), TLSDir: tlsDir})}
	for range nodes {
		all = append(all, start(t, Config{Join: all[0].GossipAddress(), Threads: 1, TLSDir: tlsDir}))
	}
	c := dial(t, all[0], tlsDir)
	until(t, c, "the nodes join", hasNodes(nodes))
	createMemory(t, c)
	return all, c
}

func TestARestartedCoordinatorResumesCalls(t *testing.T) {
	t.Parallel()
	all, c := startCluster(t, 2, "")
	r := slow("memory", 200*time.Millisecond)
	r.Settings.Record = &pb.Record{Energy: true}
	want := recalling(r).on(t, c)

	var got []string
	var later <-chan outcome
	watcher := transcribe(&got)
	sample := watcher.Sample
	watcher.Sample = func(s client.Sample) error {
		if len(got) == 3 {
			config := all[0].config
			config.Listen, config.Gossip = all[0].Address(), all[0].GossipAddress()
			require.NoError(t, all[0].Close())
			time.Sleep(100 * time.Millisecond)
			later = recalling(r).begin(t.Context(), c)
			time.Sleep(100 * time.Millisecond)
			start(t, config)
		}
		return sample(s)
	}
	summary, err := c.Watch(t.Context(), r, watcher)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.EqualValues(t, 2, summary.Partitions, "it waits for all nodes")
	assert.Equal(t, outcome{lines: want}, <-later, "a call that begins in the gap waits too")
}

func TestDrainingLetsRunningWorkEnd(t *testing.T) {
	t.Parallel()
	all, c := startCluster(t, 3, "")
	for _, p := range []*Process{all[1], all[0]} {
		r := slow("memory", 300*time.Millisecond)
		r.Settings.Record = &pb.Record{Energy: true}
		_, err := c.Watch(t.Context(), r, client.Watcher{Sample: func(sample client.Sample) error {
			if sample.Sweep != 1 {
				return nil
			}
			p.Drain(t.Context())
			return p.Close()
		}})
		require.NoError(t, err)
		if p != all[0] {
			assert.Len(t, statusOf(t, c).Nodes, 2)
			assert.Zero(t, statusOf(t, c).Recoveries)
		}
	}
}

func TestNegativeThreadsAreRefused(t *testing.T) {
	_, err := Embed(t.Context(), Embedding{DataDir: t.TempDir(), Threads: -1})
	assert.ErrorContains(t, err, "-1 threads")
}

func TestOneCoordinatorForADataDirectory(t *testing.T) {
	t.Parallel()
	all, c := startCluster(t, 1, "")
	_, err := Start(all[0].config)
	assert.ErrorContains(t, err, "another coordinator is using")

	// An embedded cluster may share it, and neither loses the other's changes.
	other, err := Embed(t.Context(), Embedding{DataDir: all[0].config.DataDir})
	require.NoError(t, err)
	defer other.Close()
	store := work(func(ctx context.Context, c *client.Client) (_ []string, err error) {
		for k := 0; k < 10 && err == nil; k++ {
			_, err = c.Store(ctx, "memory", onePattern(150))
		}
		return nil, err
	})
	here, there := store.begin(t.Context(), c), store.begin(t.Context(), client.New(other.Conn))
	require.NoError(t, (<-here).err)
	require.NoError(t, (<-there).err)
	net, err := c.Describe(t.Context(), "memory", 0)
	require.NoError(t, err)
	assert.EqualValues(t, 9+20, net.Patterns)
}

// greet opens a stream of the node protocol, and returns why it ends.
func greet(t *testing.T, dial wire.Dialer, p *Process, protocol uint32) error {
	stream, err := dial(t.Context(), p.Address())
	if err == nil {
		_ = stream.Send(&pb.Envelope{Body: &pb.Envelope_Hello{Hello: &pb.Hello{Protocol: protocol, Name: "stranger"}}})
		_, err = stream.Recv()
	}
	return err
}

func TestRoles(t *testing.T) {
	t.Parallel()
	ours, theirs := t.TempDir(), t.TempDir()
	require.NoError(t, credentials.Write(ours))
	require.NoError(t, credentials.Write(theirs))
	all, _ := startCluster(t, 2, filepath.Join(ours, "node"))

	for role, want := range map[string]codes.Code{"client": codes.PermissionDenied, "reader": codes.PermissionDenied, "node": codes.NotFound} {
		loaded, err := credentials.Load(filepath.Join(ours, role))
		require.NoError(t, err)
		assert.Equal(t, want, status.Code(greet(t, wire.GRPCDialer(transport(loaded.Client())), all[1], version.Protocol)), role)
	}
	reader := dial(t, all[0], filepath.Join(ours, "reader"))
	kinds["token"].on(t, reader)
	_, err := reader.Store(t.Context(), "memory", onePattern(150))
	assert.Equal(t, codes.PermissionDenied, status.Code(err))
	assert.Equal(t, codes.PermissionDenied, status.Code(reader.Delete(t.Context(), "memory")))
	for _, dir := range []string{"", filepath.Join(theirs, "client")} {
		_, err := dial(t, all[0], dir).List(t.Context())
		assert.Equal(t, codes.Unavailable, status.Code(err))
	}
	assert.NoError(t, dial(t, all[0], filepath.Join(ours, "client")).Delete(t.Context(), "memory"))

	_, err = Start(Config{Join: all[0].GossipAddress(), Listen: anyPort, Gossip: anyPort, TLSDir: filepath.Join(ours, "client")})
	assert.ErrorContains(t, err, "does not hold a node's certificate")
}

func TestOpenAddressesNeedTLS(t *testing.T) {
	for _, address := range []string{"0.0.0.0:0", ":0", "[::]:0"} {
		for _, config := range []Config{
			{Listen: address, Gossip: anyPort}, {Listen: anyPort, Gossip: address},
			{Listen: anyPort, Gossip: anyPort, Health: address}, {Listen: anyPort, Gossip: anyPort, Metrics: address},
		} {
			config.Coordinator, config.DataDir = true, "nets"
			_, err := config.check()
			assert.ErrorContains(t, err, "--tls-dir", "%+v", config)
			config.Insecure = true
			_, err = config.check()
			assert.NoError(t, err)
		}
	}
}

func TestAnotherProtocolVersionIsRefusedByName(t *testing.T) {
	t.Parallel()
	all, c := startCluster(t, 1, "")
	assert.ErrorContains(t, greet(t, wire.GRPCDialer(transport(nil)), all[1], 99), `"stranger" speaks protocol version 99`)

	gossip, err := membership.Start(membership.Config{
		Self: membership.Member{ID: "future/1", Name: "future", Protocol: 99}, Bind: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, Log: quiet,
	})
	require.NoError(t, err)
	defer gossip.Close()
	require.NoError(t, gossip.Join(all[0].GossipAddress()))
	until(t, c, "it is refused", func(s *client.Status) bool { return len(s.Refused) > 0 })
	assert.Contains(t, statusOf(t, c).Refused[0], "node future speaks protocol version 99")
	assert.Len(t, statusOf(t, c).Nodes, 1)
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", anyPort)
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func get(t *testing.T, address, path string) (int, string) {
	reply, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get("http://" + address + path)
	require.NoError(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return reply.StatusCode, string(body)
}

func plainConn(t *testing.T, address string) *grpc.ClientConn {
	conn, err := grpc.NewClient(address, wire.DialOptions(transport(nil))...)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func TestHealthReflectionAndMetrics(t *testing.T) {
	headHTTP, nodeHTTP, gossip := freeAddress(t), freeAddress(t), freeAddress(t)
	code := func(address, path string) int {
		code, _ := get(t, address, path)
		return code
	}
	serving := func(address string) bool {
		reply, err := grpc_health_v1.NewHealthClient(plainConn(t, address)).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
		require.NoError(t, err)
		return reply.Status == grpc_health_v1.HealthCheckResponse_SERVING
	}
	node := start(t, Config{Join: gossip, Health: nodeHTTP, Metrics: nodeHTTP})
	assert.Equal(t, http.StatusOK, code(nodeHTTP, "/healthz"), "liveness depends on no peer")
	assert.Equal(t, http.StatusServiceUnavailable, code(nodeHTTP, "/readyz"))
	assert.False(t, serving(nodeHTTP))

	p := start(t, Config{Coordinator: true, DataDir: t.TempDir(), Listen: anyPort, Gossip: gossip, Health: headHTTP, Metrics: headHTTP})
	c := dial(t, p, "")
	until(t, c, "the node is healthy", func(*client.Status) bool { return serving(nodeHTTP) })
	assert.True(t, serving(p.Address()))
	assert.Equal(t, http.StatusOK, code(nodeHTTP, "/readyz"))
	assert.Equal(t, http.StatusOK, code(headHTTP, "/readyz"))

	stream, err := grpc_reflection_v1.NewServerReflectionClient(plainConn(t, p.Address())).ServerReflectionInfo(t.Context())
	require.NoError(t, err)
	require.NoError(t, stream.Send(&grpc_reflection_v1.ServerReflectionRequest{MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{}}))
	services, err := stream.Recv()
	require.NoError(t, err)
	assert.Contains(t, services.String(), "hopnet.v1.HopnetService")

	createMemory(t, c)
	recalling(wander(client.Sequential), func(r *client.Recall) { r.Execution = &client.Execution{Partitions: 2} }).on(t, c)
	for address, lines := range map[string][]string{
		headHTTP: {`hopnet_runs_total\{kind="recall"\} 70`, `hopnet_nodes 1`, `hopnet_memory_used_bytes [1-9]`, `hopnet_recoveries_total 0`},
		nodeHTTP: {`hopnet_updates_total [1-9]`, `hopnet_delta_bytes_total [1-9]`, `hopnet_wait_seconds_total\{for="token"\} \d`},
	} {
		_, metrics := get(t, address, "/metrics")
		for _, line := range lines {
			assert.Regexp(t, "\n"+line, metrics)
		}
	}
	node.Drain(t.Context())
	assert.Equal(t, http.StatusServiceUnavailable, code(nodeHTTP, "/readyz"))
}
