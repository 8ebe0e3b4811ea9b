// Package membership finds a cluster's processes by gossip. It serves discovery only: a lost process is noticed much
// sooner by its streams.
package membership

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"maps"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/hashicorp/memberlist"
)

// Member is what a process tells the others. As JSON it must stay within memberlist's 512 bytes.
type Member struct {
	// ID is new in each process and is its name in the gossip, so a restarted pod need not wait for its old self to be
	// declared dead.
	ID          string `json:"-"`
	Name        string `json:"name"`
	Coordinator bool   `json:"coordinator,omitempty"`
	Protocol    uint32 `json:"protocol"`
	Host        string `json:"host,omitempty"` // of its gRPC server; empty means that of its gossip
	Port        int    `json:"port"`
}

// Address is where the member serves gRPC.
func (m Member) Address() string { return net.JoinHostPort(m.Host, strconv.Itoa(m.Port)) }

// Config says how to gossip.
type Config struct {
	Self      Member
	Bind      *net.TCPAddr // for UDP too
	Advertise string       // an IP address, or empty
	Key       []byte       // nil for no encryption
	Log       *slog.Logger
}

// Gossip is this process's part in the gossip.
type Gossip struct {
	list    *memberlist.Memberlist
	meta    []byte
	changed chan struct{}

	mu      sync.Mutex
	members map[string]Member
}

// Start listens for gossip. The caller closes it.
func Start(config Config) (_ *Gossip, err error) {
	g := &Gossip{changed: make(chan struct{}, 1), members: map[string]Member{}}
	if g.meta, err = json.Marshal(config.Self); err != nil {
		return nil, err
	}
	settings := memberlist.DefaultLANConfig()
	settings.Name, settings.SecretKey, settings.TCPTimeout = config.Self.ID, config.Key, 3*time.Second
	settings.BindAddr, settings.BindPort = config.Bind.IP.String(), config.Bind.Port
	if config.Bind.IP == nil || config.Bind.IP.IsUnspecified() {
		settings.BindAddr = "0.0.0.0" // the one spelling for which memberlist looks for an address to advertise
	}
	settings.AdvertiseAddr, settings.AdvertisePort = config.Advertise, config.Bind.Port
	settings.Delegate, settings.Events = delegate{g}, delegate{g}
	settings.Logger = slog.NewLogLogger(config.Log.Handler(), slog.LevelDebug)
	g.list, err = memberlist.Create(settings)
	return g, err
}

// Address is where others join this process.
func (g *Gossip) Address() string { return g.list.LocalNode().Address() }

// Join exchanges members with whatever processes a name or address leads to.
func (g *Gossip) Join(address string) error {
	_, err := g.list.Join([]string{address})
	return err
}

// Members lists the processes that are not known to have gone, this one included.
func (g *Gossip) Members() []Member {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Collect(maps.Values(g.members))
}

// Changed receives after Members has changed.
func (g *Gossip) Changed() <-chan struct{} { return g.changed }

// Leave tells the others that this process is going, which saves them finding out.
func (g *Gossip) Leave() error { return g.list.Leave(time.Second) }

// Close stops gossiping.
func (g *Gossip) Close() error { return g.list.Shutdown() }

// delegate is called under memberlist's lock, and so never blocks.
type delegate struct{ *Gossip }

func (d delegate) NodeMeta(int) []byte                { return d.meta }
func (delegate) NotifyMsg([]byte)                     {}
func (delegate) GetBroadcasts(int, int) [][]byte      { return nil }
func (delegate) LocalState(bool) []byte               { return nil }
func (delegate) MergeRemoteState([]byte, bool)        {}
func (d delegate) NotifyUpdate(node *memberlist.Node) { d.NotifyJoin(node) }

func (d delegate) NotifyJoin(node *memberlist.Node) {
	member := Member{ID: node.Name, Name: node.Name}
	_ = json.Unmarshal(node.Meta, &member) // A stranger keeps protocol version 0, and is refused for that.
	member.Host = cmp.Or(member.Host, node.Addr.String())
	d.update(func() { d.members[node.Name] = member })
}

func (d delegate) NotifyLeave(node *memberlist.Node) {
	d.update(func() { delete(d.members, node.Name) })
}

func (g *Gossip) update(change func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	change()
	select {
	case g.changed <- struct{}{}:
	default:
	}
}
