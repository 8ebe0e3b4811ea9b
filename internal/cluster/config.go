package cluster

import (
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/hopnet-project/hopnet/internal/credentials"
)

// Config describes one process of a cluster. Its fields are hopnode's flags.
type Config struct {
	Coordinator bool
	DataDir     string
	Join        string
	Name        string // empty chooses one
	Listen      string
	Gossip      string
	Advertise   string
	TLSDir      string
	Insecure    bool
	Health      string
	Metrics     string
	Threads     int    // 0 means one for each core
	Memory      uint64 // 0 means what the machine or container has
	Log         *slog.Logger
}

// ConfigError is a fault in a Config.
type ConfigError struct{ error }

// checked is what a Config comes to.
type checked struct {
	listen, gossip *net.TCPAddr
	credentials    *credentials.Credentials // nil for plain text
}

func (c Config) check() (result checked, err error) {
	switch {
	case c.Coordinator && c.DataDir == "":
		return result, errors.New("the coordinator needs --data-dir, where it keeps the nets")
	case !c.Coordinator && c.Join == "":
		return result, errors.New("give --join with the coordinator's gossip address, or --coordinator to be the coordinator")
	case !c.Coordinator && c.DataDir != "":
		return result, errors.New("a node keeps nothing on disk; --data-dir is for the coordinator")
	case c.Coordinator && c.Join != "":
		return result, errors.New("nodes join the coordinator; it takes no --join")
	case c.TLSDir != "" && c.Insecure:
		return result, errors.New("give --tls-dir or --insecure, not both")
	case c.Advertise != "" && net.ParseIP(c.Advertise) == nil:
		return result, fmt.Errorf("--advertise takes an IP address, not %q", c.Advertise)
	case len(c.Name) > 63:
		return result, errors.New("--name takes up to 63 bytes")
	case c.Threads < 0:
		return result, errors.New("--threads takes a number from 1")
	}
	if _, _, err := net.SplitHostPort(c.Join); c.Join != "" && err != nil {
		return result, fmt.Errorf("--join takes HOST:PORT: %w", err)
	}
	for flag, address := range map[string]string{"--health": c.Health, "--metrics": c.Metrics} {
		if _, err := c.resolve(flag, address); address != "" && err != nil {
			return result, err
		}
	}
	if result.listen, err = c.resolve("--listen", c.Listen); err != nil {
		return result, err
	}
	if result.gossip, err = c.resolve("--gossip", c.Gossip); err != nil || c.TLSDir == "" {
		return result, err
	}
	if result.credentials, err = credentials.Load(c.TLSDir); err != nil {
		return result, err
	}
	if result.credentials.Role != credentials.Node || result.credentials.GossipKey == nil {
		return result, fmt.Errorf("%s does not hold a node's certificate and the gossip key; name the node folder of `hopctl certs`", c.TLSDir)
	}
	return result, nil
}

func (c Config) resolve(flag, address string) (*net.TCPAddr, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	if !resolved.IP.IsLoopback() && c.TLSDir == "" && !c.Insecure {
		return nil, fmt.Errorf("%s %s is open to other machines: give --tls-dir (see `hopctl certs`), or --insecure on a network that you trust", flag, address)
	}
	return resolved, nil
}
