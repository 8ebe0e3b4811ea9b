package command

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/daemon"
)

var update = flag.Bool("update", false, "write docs/commands.md again")

const referenceHead = `<!-- Generated from the commands' help by: go test ./internal/command -run Reference -update -->
# Commands

The exit status is 0 when a command is done, 1 when it failed, 2 for bad usage or input, and 3 when a solver found no
valid answer. A run that ends in a cycle or at its limit is a result. Patterns, runs and neurons count from 0; cities,
vertices and board squares count from 1. ` + "`HOPNET_KERNEL=avx2` or `portable` holds a process to slower instructions," + `
and ` + "`hopctl completion --help`" + ` shows how to set up completion, which includes the names of nets.
`

func writeReference(page *strings.Builder, command *cobra.Command) {
	about := command.Long
	if about == "" {
		about = command.Short + "."
	}
	fmt.Fprintf(page, "\n## %s\n\n```text\n%s\n\n%s\n", command.CommandPath(), command.UseLine(), about)
	if command.Example != "" {
		fmt.Fprintf(page, "\nExamples:\n%s\n", command.Example)
	}
	if flags := command.NonInheritedFlags().FlagUsagesWrapped(120); flags != "" {
		fmt.Fprintf(page, "\nFlags:\n%s", flags)
	}
	page.WriteString("```\n")
	for _, child := range command.Commands() {
		writeReference(page, child)
	}
}

func TestReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString(referenceHead)
	writeReference(&page, (&app{}).root())
	writeReference(&page, daemon.Command())
	path := filepath.Join("..", "..", "docs", "commands.md")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page.String()), 0o600))
	}
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, page.String(), string(written), "run the command in the page's first line")
}
