// Package credentials writes and reads a cluster's certificates and gossip key, and turns them into mutual TLS.
package credentials

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// ServerName is the DNS name in every node's certificate. Clients verify it in place of the host that they dialled,
// which may be a pod's address or a forwarded port. It is never looked up.
const ServerName = "hopnet.internal"

// The first three names are those of a Kubernetes TLS Secret, as cert-manager fills it.
const (
	certificateFile = "tls.crt"
	keyFile         = "tls.key"
	authorityFile   = "ca.crt"
	gossipFile      = "gossip.key"
)

// gossipKeySize selects AES-256 in memberlist.
const gossipKeySize = 32

// Credentials are the contents of one role's folder.
type Credentials struct {
	Role      Role
	GossipKey []byte // nil if the folder has none

	dir         string
	authorities *x509.CertPool
	lastGood    atomic.Pointer[tls.Certificate]
}

// Load reads one of the role folders that Write makes, or any folder with the same files.
func Load(dir string) (*Credentials, error) {
	authorities, err := readAuthorities(filepath.Join(dir, authorityFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no %s: name the node, client or reader folder that `hopctl certs` wrote", dir, authorityFile)
	} else if err != nil {
		return nil, err
	}
	c := &Credentials{dir: dir, authorities: authorities}
	pair, err := c.readPair()
	if err != nil {
		return nil, err
	}
	c.lastGood.Store(pair)
	c.Role = RoleOf(pair.Leaf)
	if c.GossipKey, err = readGossipKey(filepath.Join(dir, gossipFile)); err != nil {
		return nil, err
	}
	return c, nil
}

// Server returns the settings of a listener, which admits only certificates of the cluster's authority. What a peer
// may do is for the caller to decide, with RoleOf.
func (c *Credentials) Server() *tls.Config {
	return &tls.Config{
		MinVersion:     tls.VersionTLS13,
		ClientAuth:     tls.RequireAndVerifyClientCert,
		ClientCAs:      c.authorities,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.current(), nil },
	}
}

// Client returns the settings for dialling a node or the coordinator, at any address.
func (c *Credentials) Client() *tls.Config {
	return &tls.Config{
		MinVersion:           tls.VersionTLS13,
		RootCAs:              c.authorities,
		ServerName:           ServerName,
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return c.current(), nil },
		VerifyConnection: func(state tls.ConnectionState) error {
			if RoleOf(state.PeerCertificates[0]) != Node {
				return errors.New("the server's certificate is not a node's")
			}
			return nil
		},
	}
}

// current reads the files for each handshake, so that a renewal needs no restart. A renewal replaces two files, and
// between the two they do not match; the last good pair serves meanwhile.
func (c *Credentials) current() *tls.Certificate {
	pair, err := c.readPair()
	if err != nil {
		slog.Warn("keeping the previous certificate", "cause", err)
		return c.lastGood.Load()
	}
	c.lastGood.Store(pair)
	return pair
}

// readPair checks the certificate as a peer would, since a refused handshake does not tell its cause.
func (c *Credentials) readPair() (*tls.Certificate, error) {
	path := filepath.Join(c.dir, certificateFile)
	pair, err := tls.LoadX509KeyPair(path, filepath.Join(c.dir, keyFile))
	if err != nil {
		return nil, fmt.Errorf("reading %s and its %s: %w", path, keyFile, err)
	}
	role := RoleOf(pair.Leaf)
	if role == "" {
		return nil, fmt.Errorf("%s has no role: its subject's OU must be one of %v", path, roles)
	}
	options := x509.VerifyOptions{Roots: c.authorities, Intermediates: x509.NewCertPool(), DNSName: role.dnsName()}
	for _, der := range pair.Certificate[1:] {
		intermediate, err := x509.ParseCertificate(der)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		options.Intermediates.AddCert(intermediate)
	}
	// Verify is content with any one of the usages that it is given.
	for _, usage := range role.usages() {
		options.KeyUsages = []x509.ExtKeyUsage{usage}
		if _, err := pair.Leaf.Verify(options); err != nil {
			return nil, fmt.Errorf("%s is not a valid %s certificate under its %s: %w", path, role, authorityFile, err)
		}
	}
	return &pair, nil
}

func readAuthorities(path string) (*x509.CertPool, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(data) {
		return nil, fmt.Errorf("%s holds no PEM certificate", path)
	}
	return pool, nil
}

func readGossipKey(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(key) != gossipKeySize {
		return nil, fmt.Errorf("%s must hold %d bytes in base64, as `openssl rand -base64 %[2]d` prints", path, gossipKeySize)
	}
	return key, nil
}
