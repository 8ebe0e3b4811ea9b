package command

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
	"github.com/hopnet-project/hopnet/internal/display"
	"github.com/hopnet-project/hopnet/internal/format"
	"github.com/hopnet-project/hopnet/internal/format/instance"
	"github.com/hopnet-project/hopnet/internal/problem"
)

func (o *solveOptions) tspCommand() *cobra.Command {
	var start, fileFormat string
	options := &client.TspOptions{}
	command := &cobra.Command{
		Use:   "tsp FILE",
		Short: "Find a short tour of some cities",
		Long: `Find a short tour of the cities in a TSPLIB file, in lines of x and y, or in a matrix of distances.
The auto method needs no tuning. The others are the classic nets, for ten to thirty cities. Their --coefficients are
A,B,C,D,N for hopfield-tank, C1,C2,C3,C4,C5 for penalty, and C5 for park. A dedicated TSP solver finds shorter tours.`,
		Example: `  hopctl solve tsp berlin52.tsp --plot tour.svg --out best.tour
  hopctl solve tsp ten.txt --method hopfield-tank --start willshaw --runs 1000`,
		Args: arguments(1, 1),
		RunE: o.solves(func(args []string) (task, error) {
			cities, err := instance.ReadTSP(args[0], fileFormat)
			if err != nil {
				return task{}, err
			} else if cities.Cities > problem.MaxCities {
				return task{}, &format.Error{Path: args[0], Cause: fmt.Sprintf("it has %d cities, and the limit is %d; use a dedicated TSP solver", cities.Cities, problem.MaxCities)}
			}
			options.Willshaw = start == "willshaw"
			return tspTask(cities, options), nil
		}),
	}
	enumFlag(command, &options.Method, "method", "auto", "the net")
	choiceFlag(command, &start, "start", "random", "where a classic net starts", "random", "willshaw")
	command.Flags().BoolVar(&options.FixFirst, "fix-first", false, "hold city 1 at stop 1 in a classic net")
	realFlag(command.Flags(), &options.SelfDistance, "self-distance", 0, 0, 1e15, "the distance from a city to itself in a classic net, in the unit square")
	formatFlag(command, &fileFormat, instance.TSPFormats)
	return command
}

func tspTask(cities *instance.TSP, options *client.TspOptions) task {
	distances := make([]float64, cities.Cities*cities.Cities)
	for k := range distances {
		distances[k] = cities.Distance(k/cities.Cities, k%cities.Cities)
	}
	for _, place := range cities.Coordinates {
		options.X, options.Y = append(options.X, place[0]), append(options.Y, place[1])
	}
	return task{
		problem: client.Tsp(distances, options), objective: "length", solution: "Tour",
		panels: func(solved *client.Solved) []chart.Panel {
			if cities.Coordinates == nil {
				return nil
			}
			title := "No valid tour"
			if solved.Best != nil {
				title = fmt.Sprintf("Length %s", display.Rounded(solved.Best.Objective, 7))
			}
			return []chart.Panel{chart.Tour{Title: title, X: options.X, Y: options.Y, Order: fromZero(solved.Solution)}}
		},
		startOut: func(files *outputs, path string) (func(*client.Solved) error, error) {
			if extension(path) != ".tour" {
				return nil, nil
			}
			file, err := files.create(path)
			return func(solved *client.Solved) error {
				return instance.WriteTour(file, cmp.Or(cities.Name, "tour"), fromZero(solved.Solution))
			}, err
		},
	}
}
