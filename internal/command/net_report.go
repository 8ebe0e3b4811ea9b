package command

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/display"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

type netJSON struct {
	Name       string           `json:"name"`
	Revision   uint64           `json:"revision"`
	Neurons    uint32           `json:"neurons"`
	Patterns   uint32           `json:"patterns"`
	Rule       string           `json:"rule"`
	Advice     string           `json:"advice,omitempty"`
	Layout     string           `json:"layout"`
	Units      string           `json:"units"`
	Symmetric  bool             `json:"symmetric"`
	Width      uint32           `json:"width,omitempty"`
	Height     uint32           `json:"height,omitempty"`
	Partitions []partitionJSON  `json:"partitions"`
	Duplicates []duplicateJSON  `json:"duplicates,omitempty"`
	Stored     []client.Pattern `json:"stored,omitempty"`
}

type partitionJSON struct {
	Net   string `json:"net,omitempty"`
	Node  string `json:"node"`
	First uint32 `json:"first"`
	Count uint32 `json:"count"`
	Bytes uint64 `json:"bytes"`
}

type duplicateJSON struct {
	Index    uint32 `json:"index"`
	Original uint32 `json:"original"`
}

// ruleOf names a net's rule, or where else its weights come from.
func ruleOf(net *client.Net) string {
	switch net.Spec.GetWeights().(type) {
	case *pb.NetSpec_Given:
		return "given"
	case *pb.NetSpec_Gaussian:
		return "gaussian"
	case *pb.NetSpec_Derived:
		return "derived"
	}
	return word(net.Rule)
}

func partitionOf(net string, p *pb.Partition) partitionJSON {
	return partitionJSON{net, p.Node, p.First, p.Count, p.Bytes}
}

func netOf(net *client.Net) netJSON {
	n := netJSON{
		Name: net.Name, Revision: net.Revision, Neurons: net.Neurons, Patterns: net.Patterns, Rule: ruleOf(net), Advice: net.Advice,
		Layout: word(net.Layout), Units: word(net.Spec.GetUnits()), Symmetric: net.Symmetric,
		Width: net.Spec.GetPicture().GetWidth(), Height: net.Spec.GetPicture().GetHeight(), Partitions: []partitionJSON{},
	}
	for _, p := range net.Partitions {
		n.Partitions = append(n.Partitions, partitionOf("", p))
	}
	return n
}

// write describes a net in a few lines, the first of which starts with lead.
func (n netJSON) write(w io.Writer, lead, where string, auto bool) {
	shape, weights := "", n.Rule+" weights"
	if n.Width > 0 {
		shape = fmt.Sprintf(" (%dx%d)", n.Width, n.Height)
	}
	if n.Rule == word(client.Exponential) {
		weights = "the exponential rule"
	} else if !n.Symmetric {
		weights = "asymmetric " + weights
	}
	fmt.Fprintf(w, "%s %s, revision %d: %s%s, %s, %s.\n", lead, n.Name, n.Revision,
		count(int(n.Neurons), n.Units+" neuron"), shape, count(int(n.Patterns), "pattern"), weights)
	if auto && n.Advice != "" {
		fmt.Fprintf(w, "Chose %s: %s.\n", n.Rule, n.Advice)
	}
	var size uint64
	for _, p := range n.Partitions {
		size += p.Bytes
	}
	fmt.Fprintf(w, "Its %s rows take %s in %s, on %s.\n", n.Layout, humanize.IBytes(size), count(len(n.Partitions), "partition"), where)
}

// printNet prints a net. What a named rule fails to hold is a warning.
func (a *app) printNet(lead string, net *client.Net, n netJSON, more func(io.Writer) error) error {
	auto := net.Spec.GetMemory().GetRule() == client.Auto
	if !auto && net.Advice != "" {
		a.warn("%s", net.Advice)
	}
	return a.print(n, func(w io.Writer) error {
		n.write(w, lead, a.where(), auto)
		return more(w)
	})
}

// change makes a change to a net, and prints the net.
func (a *app) change(lead string, apply func() (*client.Change, error)) error {
	progress := display.NewProgress(a.stderr, "learning", 0)
	change, err := apply()
	if progress.Close(); err != nil {
		return err
	}
	n := netOf(change.Net)
	var examples []string
	for _, d := range change.Duplicates {
		n.Duplicates = append(n.Duplicates, duplicateJSON{d.Index, d.Original})
		examples = append(examples, fmt.Sprintf("%d repeats %d", d.Index, d.Original))
	}
	if len(examples) > 0 {
		a.warn("kept %s: pattern %s", count(int(change.DuplicateCount), "duplicate"), strings.Join(examples[:min(len(examples), 5)], ", "))
	}
	return a.printNet(lead, change.Net, n, func(io.Writer) error { return nil })
}
