package command

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/internal/credentials"
	"github.com/hopnet-project/hopnet/internal/display"
)

func (a *app) certsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "certs DIR",
		Short: "Write a certificate authority and the credentials of nodes, clients and readers",
		Long: `Write a certificate authority in DIR/ca, and a folder for each role, to be named with --tls-dir.
DIR/node is for hopnode, and alone has the gossip key. DIR/client opens the public API.
DIR/reader does too, but cannot change or delete a net. Nothing is ever overwritten.`,
		Args: arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := credentials.Write(args[0]); errors.Is(err, fs.ErrExist) {
				return usagef("%v", err)
			} else if err != nil {
				return ran(err)
			}
			return ran(a.print(map[string]string{"dir": args[0]}, func(w io.Writer) error {
				_, err := fmt.Fprintf(w, "Wrote ca, node, client and reader in %s. Keep ca/ off the cluster.\n", display.Plain(args[0]))
				return err
			}))
		},
	}
}
