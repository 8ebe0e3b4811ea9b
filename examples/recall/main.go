// Command recall stores three named patterns in a cluster, damages each, and gets it back.
//
//	go run ./examples/recall --server 127.0.0.1:7400
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/hopnet-project/hopnet/client"
)

const (
	netName = "example-recall"
	side    = 16
)

func main() {
	server := flag.String("server", "127.0.0.1:7400", "the coordinator")
	tlsDir := flag.String("tls-dir", "", "the client folder that hopctl certs wrote, if the cluster uses TLS")
	flag.Parse()
	if err := run(context.Background(), *server, *tlsDir); err != nil {
		log.Fatal(err)
	}
}

func draw(name string, on func(x, y int) bool) client.Pattern {
	bits := client.NewState(side * side)
	for i := range bits.Len() {
		bits.Set(i, on(i%side, i/side))
	}
	return client.Pattern{Name: name, Bits: bits}
}

func run(ctx context.Context, server, tlsDir string) error {
	c, err := client.Dial(server, tlsDir)
	if err != nil {
		return err
	}
	defer c.Close()

	patterns := client.PatternsOf(
		draw("stripes", func(x, _ int) bool { return x%2 == 0 }),
		draw("bands", func(_, y int) bool { return y%4 < 2 }),
		draw("half", func(x, _ int) bool { return x < side/2 }),
	)
	if _, err := c.Create(ctx, netName, client.Memory(side*side, client.Auto, patterns)); err != nil {
		return err
	}
	runs, err := c.Recall(ctx, client.Recall{Net: netName, Stored: true, Flip: 0.25, Starts: true})
	if err != nil {
		return err
	}
	for _, run := range runs {
		fmt.Printf("mended %d neurons, and is %d from %s\n", run.Start.Distance(run.State), run.Nearest.Distance, run.Nearest.Name)
	}
	return c.Delete(ctx, netName)
}
