package command

import (
	"cmp"
	"fmt"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/format"
)

// readVectors reads rows with a value for each neuron. One row may also be written as a column, or in the net's shape.
// There are none if the path is empty.
func readVectors(path string, neurons int) ([][]float64, error) {
	if path == "" {
		return nil, nil
	}
	array, err := format.ReadArray(path)
	if err != nil {
		return nil, err
	}
	if len(array.Values) != neurons && array.Columns != neurons {
		return nil, &format.Error{Path: path, Cause: fmt.Sprintf("it has %dx%d values, and the net has %d neurons", array.Rows, array.Columns, neurons)}
	}
	var rows [][]float64
	for at := 0; at < len(array.Values); at += neurons {
		rows = append(rows, array.Values[at:at+neurons])
	}
	return rows, nil
}

// readInputs reads held inputs. Those of the probes that --first leaves out are left out too.
func readInputs(path string, net *client.Net, first int) ([][]float64, error) {
	rows, err := readVectors(path, int(net.Neurons))
	return rows[:min(len(rows), cmp.Or(first, len(rows)))], err
}

// readVector reads one value for each neuron, or returns nil if the path is empty.
func readVector(path string, neurons int) ([]float64, error) {
	rows, err := readVectors(path, neurons)
	if len(rows) > 1 {
		return nil, &format.Error{Path: path, Cause: fmt.Sprintf("it has %d rows; a net takes one value for each neuron", len(rows))}
	} else if len(rows) == 0 {
		return nil, err
	}
	return rows[0], nil
}
