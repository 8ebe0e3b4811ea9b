package command

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/display"
)

type statusJSON struct {
	Version    string     `json:"version"`
	Nodes      []nodeJSON `json:"nodes"`
	Work       []workJSON `json:"work"`
	Refused    []string   `json:"refused,omitempty"`
	Recoveries uint64     `json:"recoveries"`
}

type nodeJSON struct {
	Name       string          `json:"name"`
	Address    string          `json:"address"`
	Version    string          `json:"version"`
	Kernel     string          `json:"kernel"`
	Threads    uint32          `json:"threads"`
	Memory     uint64          `json:"memory"`
	MemoryUsed uint64          `json:"memory_used"`
	Jobs       uint32          `json:"jobs"`
	Partitions []partitionJSON `json:"partitions"`
}

type workJSON struct {
	Kind    string  `json:"kind"`
	Net     string  `json:"net"`
	Seconds float64 `json:"seconds"`
	Waiting bool    `json:"waiting"`
}

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Show the nodes, their partitions and memory, and the running work", Args: arguments(0, 0),
		RunE: a.onCluster(func(ctx context.Context, c *client.Client, _ []string) error {
			status, err := c.Status(ctx)
			if err != nil {
				return err
			}
			s := statusJSON{status.Version, []nodeJSON{}, []workJSON{}, status.Refused, status.Recoveries}
			for _, n := range status.Nodes {
				node := nodeJSON{n.Name, n.Address, n.Version, n.Kernel, n.Threads, n.Memory, n.MemoryUsed, n.Jobs, []partitionJSON{}}
				for _, shard := range n.Shards {
					node.Partitions = append(node.Partitions, partitionOf(shard.Net, shard.Partition))
				}
				s.Nodes = append(s.Nodes, node)
			}
			for _, work := range status.Work {
				s.Work = append(s.Work, workJSON{work.Kind, work.Net, work.Seconds, work.Waiting})
			}
			for _, reason := range s.Refused {
				a.warn("%s", reason)
			}
			return a.print(s, func(w io.Writer) error { return s.write(w, a.where()) })
		}),
	}
}

func (s statusJSON) write(w io.Writer, where string) error {
	fmt.Fprintf(w, "On %s: version %s, %s under way, %s after a loss.\n", where, display.Plain(s.Version),
		count(len(s.Work), "call"), count(int(s.Recoveries), "replay"))
	nodes := display.NewTable("node", "address", "kernel", "threads", "memory", "jobs", "partitions")
	for _, n := range s.Nodes {
		var held []string
		for _, p := range n.Partitions {
			held = append(held, fmt.Sprintf("%s[%d:%d]", p.Net, p.First, p.First+p.Count))
		}
		if len(held) > 4 {
			held = append(held[:3], fmt.Sprintf("and %d more", len(held)-3))
		}
		nodes.Add(n.Name, n.Address, n.Kernel, n.Threads, humanize.IBytes(n.MemoryUsed)+" of "+humanize.IBytes(n.Memory), n.Jobs, strings.Join(held, " "))
	}
	if err := nodes.Write(w); err != nil || len(s.Work) == 0 {
		return err
	}
	work := display.NewTable("call", "net", "seconds", "waiting")
	for _, call := range s.Work {
		work.Add(call.Kind, call.Net, call.Seconds, call.Waiting)
	}
	fmt.Fprintln(w)
	return work.Write(w)
}
