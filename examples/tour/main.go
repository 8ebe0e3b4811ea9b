// Command tour finds a short tour of cities on a circle, on a cluster of three nodes within this process.
//
//	go run ./examples/tour
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
)

const cities = 10

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "hopnet")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	cluster, err := embedded.Start(ctx, embedded.Config{DataDir: dir, Nodes: 3})
	if err != nil {
		return err
	}
	defer cluster.Close()

	var distances []float64
	for from := range cities {
		for to := range cities {
			distances = append(distances, 2*math.Abs(math.Sin(math.Pi*float64(from-to)/cities)))
		}
	}
	solved, err := cluster.Solve(ctx, client.Solve{Problem: client.Tsp(distances, nil), Settings: &client.SolveSettings{Runs: 16, Seed: 1}})
	if err != nil {
		return err
	}
	if solved.Best == nil {
		return fmt.Errorf("none of %d runs ended in a tour", len(solved.Runs))
	}
	fmt.Printf("a tour of length %.4f: %v\n", solved.Best.Objective, solved.Solution)
	return nil
}
