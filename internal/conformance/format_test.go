package conformance

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
)

// contents is all that a net holds, and where one run on it ends.
func contents(t *testing.T, c *client.Client, net *client.Net) string {
	var text strings.Builder
	fmt.Fprintln(&text, net.Name, net.Revision, net.Neurons, net.Patterns, net.Rule, net.Layout, net.Spec.Units)
	if p := net.Spec.Picture; p != nil {
		fmt.Fprintln(&text, "  picture", p.Width, p.Height, p.Resize, p.GreyLevel, p.Invert)
	}
	names, err := c.Names(ctx, net)
	require.NoError(t, err)
	require.NoError(t, c.ExportPatterns(ctx, net, nil, func(pattern client.State) error {
		fmt.Fprintf(&text, "  pattern %v %q %q\n", pattern, names[0].Name, names[0].Label)
		names = names[1:]
		return nil
	}))
	input, thresholds, err := c.Biases(ctx, net)
	require.NoError(t, err)
	numbers := [][]float64{input, thresholds}
	if net.Rule != client.Exponential {
		numbers = append(numbers, weightsOf(t, c, net)...)
	}
	runs, err := c.Recall(ctx, client.Recall{Net: net.Name, Settings: &client.RecallSettings{Sweeps: 3}})
	require.NoError(t, err)
	fmt.Fprintf(&text, "  numbers %x\n  run %v %d %.10g\n", sha256.Sum256(fmt.Append(nil, numbers)), runs[0].State, runs[0].Flips, runs[0].Energy)
	return text.String()
}

// The folder was written in format version 1, and the text is what it held then. Neither may ever change.
func TestFormatOneOpensWhole(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "format1"))))
	cluster, err := embedded.Start(ctx, embedded.Config{DataDir: dir, Nodes: 2})
	require.NoError(t, err)
	defer cluster.Close()
	nets, err := cluster.List(ctx)
	require.NoError(t, err)
	var got strings.Builder
	for _, net := range nets {
		got.WriteString(contents(t, cluster.Client, net))
	}
	want, err := os.ReadFile(filepath.Join("testdata", "format1.txt"))
	require.NoError(t, err)
	require.Equal(t, string(want), got.String())
}
