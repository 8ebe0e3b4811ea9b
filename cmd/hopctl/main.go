// Hopctl is hopnet's command line.
package main

import (
	"os"

	"github.com/hopnet-project/hopnet/internal/command"
)

func main() { os.Exit(command.Main()) }
