// Package examples_test runs the examples against a cluster on loopback, with and without TLS.
package examples_test

import (
	"flag"
	"log/slog"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/cluster"
	"github.com/hopnet-project/hopnet/internal/credentials"
)

var otherLanguages = flag.Bool("other-languages", false, "also run grpcurl and the Python example, which needs its stubs")

// onClusters calls test with the address of a cluster, and the client's folder or nothing.
func onClusters(t *testing.T, test func(server, tlsDir string)) {
	certs := t.TempDir()
	require.NoError(t, credentials.Write(certs))
	for nodeDir, clientDir := range map[string]string{"": "", filepath.Join(certs, "node"): filepath.Join(certs, "client")} {
		start := func(config cluster.Config) *cluster.Process {
			config.Listen, config.Gossip, config.TLSDir, config.Log = "127.0.0.1:0", "127.0.0.1:0", nodeDir, slog.New(slog.DiscardHandler)
			p, err := cluster.Start(config)
			require.NoError(t, err)
			t.Cleanup(func() { assert.NoError(t, p.Close()) })
			return p
		}
		head := start(cluster.Config{Coordinator: true, DataDir: t.TempDir()})
		start(cluster.Config{Join: head.GossipAddress()})
		test(head.Address(), clientDir)
	}
}

func output(t *testing.T, program string, args ...string) string {
	text, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	require.NoError(t, err, string(text))
	return strings.TrimSpace(string(text))
}

func flags(server, tlsDir string) []string {
	if tlsDir == "" {
		return []string{"--server", server}
	}
	return []string{"--server", server, "--tls-dir", tlsDir}
}

func TestGo(t *testing.T) {
	if testing.Short() {
		t.Skip("builds programs")
	}
	dir := t.TempDir()
	output(t, "go", "build", "-o", dir, "./recall", "./tour")
	assert.Contains(t, output(t, filepath.Join(dir, "tour")), "a tour of length 6.1803")
	onClusters(t, func(server, tlsDir string) {
		const mended = "mended 64 neurons, and is 0 from "
		assert.Equal(t, mended+"stripes\n"+mended+"bands\n"+mended+"half", output(t, filepath.Join(dir, "recall"), flags(server, tlsDir)...))
	})
}

func TestOtherLanguages(t *testing.T) {
	if !*otherLanguages {
		t.Skip("run `.ci/run python`")
	}
	onClusters(t, func(server, tlsDir string) {
		assert.Equal(t, "0111111100000001 -> 1111111100000000, pattern 0, energy -112\n1010101010100110 -> 1010101010101010, pattern 1, energy -112",
			output(t, "python", append([]string{"python/recall.py"}, flags(server, tlsDir)...)...))

		c, err := client.Dial(server, tlsDir)
		require.NoError(t, err)
		defer c.Close()
		pattern, err := client.ParseState("11110000")
		require.NoError(t, err)
		_, err = c.Create(t.Context(), "small", client.Memory(8, client.Hebb, client.PatternsOf(client.Pattern{Bits: pattern})))
		require.NoError(t, err)
		args := []string{"-plaintext"}
		if in := func(name string) string { return filepath.Join(tlsDir, name) }; tlsDir != "" {
			args = []string{"-cacert", in("ca.crt"), "-cert", in("tls.crt"), "-key", in("tls.key"), "-authority", credentials.ServerName}
		}
		args = append(args, "-d", `{"net": "small", "probes": ["01110001"]}`, server, "hopnet.v1.HopnetService/Recall")
		assert.Contains(t, output(t, "grpcurl", args...), `"state": "11110000"`)
	})
}
