package credentials

import (
	"crypto/ecdsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	grpctls "google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/peer"
)

func written(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "certs")
	require.NoError(t, Write(dir))
	return dir
}

func load(t *testing.T, dir string, role Role) *Credentials {
	c, err := Load(filepath.Join(dir, string(role)))
	require.NoError(t, err)
	return c
}

func put(t *testing.T, dir string, role Role, name string, data []byte) {
	require.NoError(t, os.WriteFile(filepath.Join(dir, string(role), name), data, 0o600))
}

// reissue signs a template with the authority in dir.
func reissue(t *testing.T, dir string, template *x509.Certificate) *identity {
	pair, err := tls.LoadX509KeyPair(filepath.Join(dir, "ca", certificateFile), filepath.Join(dir, "ca", keyFile))
	require.NoError(t, err)
	leaf, err := issue(template, &identity{certificate: pair.Leaf, key: pair.PrivateKey.(*ecdsa.PrivateKey)})
	require.NoError(t, err)
	return leaf
}

// serve returns the loopback address of a gRPC server.
func serve(t *testing.T, config *tls.Config) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer(grpc.Creds(grpctls.NewTLS(config)))
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

// call makes one call on a new connection, and returns the server's certificate.
func call(t *testing.T, address string, config *tls.Config) (*x509.Certificate, error) {
	connection, err := grpc.NewClient(address, grpc.WithNoProxy(), grpc.WithTransportCredentials(grpctls.NewTLS(config)))
	require.NoError(t, err)
	defer func() { require.NoError(t, connection.Close()) }()
	var server peer.Peer
	if _, err := grpc_health_v1.NewHealthClient(connection).Check(t.Context(), nil, grpc.Peer(&server)); err != nil {
		return nil, err
	}
	return server.AuthInfo.(grpctls.TLSInfo).State.PeerCertificates[0], nil
}

func TestWriteMakesPrivateFiles(t *testing.T) {
	dir := written(t)
	var files []string
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		require.NoError(t, err)
		info, err := entry.Info()
		require.NoError(t, err)
		assert.True(t, runtime.GOOS == "windows" || info.Mode().Perm()&0o077 == 0, path)
		if !entry.IsDir() {
			files = append(files, path)
		}
		return nil
	}))
	assert.Equal(t, []string{
		"ca/tls.crt", "ca/tls.key", "client/ca.crt", "client/tls.crt", "client/tls.key",
		"node/ca.crt", "node/gossip.key", "node/tls.crt", "node/tls.key", "reader/ca.crt", "reader/tls.crt", "reader/tls.key",
	}, files)
	assert.Len(t, load(t, dir, Node).GossipKey, 32)
	assert.Nil(t, load(t, dir, Client).GossipKey)
}

func TestWriteNeverOverwrites(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "client"), 0o700))
	put(t, dir, Client, keyFile, []byte("mine"))
	require.ErrorIs(t, Write(dir), fs.ErrExist)
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
	kept, err := os.ReadFile(filepath.Join(dir, "client", keyFile))
	require.NoError(t, err)
	assert.Equal(t, "mine", string(kept))
}

func TestWhoConnects(t *testing.T) {
	ours := written(t)
	address := serve(t, load(t, ours, Node).Server())
	for _, role := range roles {
		c := load(t, ours, role)
		assert.Equal(t, role, c.Role)
		_, err := call(t, address, c.Client())
		require.NoError(t, err, role)
	}
	for name, change := range map[string]func(*tls.Config){
		"no certificate":    func(c *tls.Config) { c.GetClientCertificate = nil },
		"another authority": func(c *tls.Config) { c.GetClientCertificate = load(t, written(t), Node).Client().GetClientCertificate },
		"TLS 1.2":           func(c *tls.Config) { c.MinVersion, c.MaxVersion = tls.VersionTLS12, tls.VersionTLS12 },
	} {
		config := load(t, ours, Client).Client()
		change(config)
		_, err := call(t, address, config)
		assert.Error(t, err, name)
	}
}

func TestOnlyOurNodesServe(t *testing.T) {
	ours := written(t)
	overprivileged := template(Node)
	overprivileged.Subject = template(Reader).Subject
	for name, data := range reissue(t, ours, overprivileged).files {
		put(t, ours, Reader, name, data)
	}
	for cause, server := range map[string]*Credentials{
		"unknown authority": load(t, written(t), Node), ServerName: load(t, ours, Client), "not a node's": load(t, ours, Reader),
	} {
		_, err := call(t, serve(t, server.Server()), load(t, ours, Client).Client())
		assert.ErrorContains(t, err, cause)
	}
}

func TestRenewalNeedsNoRestart(t *testing.T) {
	dir := written(t)
	node := load(t, dir, Node)
	address := serve(t, node.Server())
	served := func() []byte {
		certificate, err := call(t, address, node.Client())
		require.NoError(t, err)
		return certificate.Raw
	}
	before, renewed := served(), reissue(t, dir, template(Node))
	put(t, dir, Node, certificateFile, renewed.files[certificateFile])
	assert.Equal(t, before, served(), "half renewed")
	put(t, dir, Node, keyFile, renewed.files[keyFile])
	assert.Equal(t, renewed.certificate.Raw, served())
	presented, err := node.Client().GetClientCertificate(nil)
	require.NoError(t, err)
	assert.Equal(t, renewed.certificate.Raw, presented.Leaf.Raw)
}

func TestLoadNamesTheCause(t *testing.T) {
	dir := written(t)
	_, err := Load(dir)
	require.ErrorContains(t, err, "name the node, client or reader folder")

	nameless := template(Node)
	nameless.DNSNames = nil
	stranger, err := issue(template(Node), nil)
	require.NoError(t, err)
	for cause, files := range map[string]map[string][]byte{
		"holds no PEM":       {authorityFile: nil},
		"32 bytes in base64": {gossipFile: []byte("c2hvcnQ=")},
		"does not match":     {keyFile: stranger.files[keyFile]},
		"unknown authority":  stranger.files,
		"has no role":        reissue(t, dir, &x509.Certificate{}).files,
		ServerName:           reissue(t, dir, nameless).files,
	} {
		broken := t.TempDir()
		require.NoError(t, os.CopyFS(broken, os.DirFS(dir)))
		for name, data := range files {
			put(t, broken, Node, name, data)
		}
		_, err := Load(filepath.Join(broken, "node"))
		assert.ErrorContains(t, err, cause)
	}
}

func TestRoleOf(t *testing.T) {
	of := func(units ...string) Role {
		return RoleOf(&x509.Certificate{Subject: pkix.Name{OrganizationalUnit: units}})
	}
	assert.Equal(t, Reader, of("physics", "reader"))
	assert.Zero(t, of())
	assert.Zero(t, of("admin"))
	assert.Zero(t, of("reader", "node"))
}
