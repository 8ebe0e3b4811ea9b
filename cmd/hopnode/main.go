// Hopnode is a node of a hopnet cluster, or with --coordinator its coordinator.
package main

import (
	"os"

	"github.com/hopnet-project/hopnet/internal/daemon"
)

func main() { os.Exit(daemon.Main()) }
