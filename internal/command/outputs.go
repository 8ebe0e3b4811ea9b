package command

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
	"github.com/hopnet-project/hopnet/internal/display"
	"github.com/hopnet-project/hopnet/internal/format"
)

// outputs is the files that a command writes. They are started before its work, so that a bad path costs nothing, and
// take their places after it, so that a failure leaves old files whole.
type outputs struct {
	paths []string
	files []pending
}

type pending interface {
	Commit() error
	Discard()
}

func start[F pending](o *outputs, path string, create func() (F, error)) (file F, err error) {
	if slices.ContainsFunc(o.paths, func(other string) bool { return filepath.Clean(other) == filepath.Clean(path) }) {
		return file, usagef("%s is named for two outputs", path)
	}
	if file, err = create(); err == nil {
		o.paths, o.files = append(o.paths, path), append(o.files, file)
	}
	return file, err
}

func (o *outputs) create(path string) (*format.File, error) {
	return start(o, path, func() (*format.File, error) { return format.Create(path) })
}

func createArray[T int8 | float32 | float64](o *outputs, path string, rows, columns int) (*format.ArrayWriter[T], error) {
	return start(o, path, func() (*format.ArrayWriter[T], error) { return format.CreateArray[T](path, rows, columns) })
}

// createStates starts an int8 array with a row for each state.
func createStates(files *outputs, path string, rows, neurons int, off int8) (func(client.State) error, error) {
	out, err := createArray[int8](files, path, rows, neurons)
	row := make([]int8, neurons)
	return func(state client.State) error {
		format.Unpack(row, state, off)
		return out.WriteRow(row)
	}, err
}

// createCSV returns nil if the path is empty.
func (o *outputs) createCSV(path string, columns ...string) (*display.CSV, error) {
	if path == "" {
		return nil, nil
	}
	file, err := o.create(path)
	if err != nil {
		return nil, err
	}
	return display.NewCSV(file, columns...)
}

// createChart returns a function that draws into the file, or nil if the path is empty.
func (o *outputs) createChart(path string) (func(chart.Figure) error, error) {
	if path == "" {
		return nil, nil
	}
	kind, err := chart.FormatOf(path)
	if err != nil {
		return nil, usagef("%v", err)
	}
	file, err := o.create(path)
	return func(figure chart.Figure) error { return figure.Write(file, kind) }, err
}

// withdraw takes back a file that was started, and leaves it to the caller to discard.
func (o *outputs) withdraw(path string) pending {
	at := slices.Index(o.paths, path)
	file := o.files[at]
	o.paths, o.files = slices.Delete(o.paths, at, at+1), slices.Delete(o.files, at, at+1)
	return file
}

func (o *outputs) commit() error {
	for _, file := range o.files {
		if err := file.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// discard does nothing to files that are committed.
func (o *outputs) discard() {
	for _, file := range o.files {
		file.Discard()
	}
}

// write tells people of the files.
func (o *outputs) write(w io.Writer) {
	if len(o.paths) > 0 {
		fmt.Fprintf(w, "Wrote %s.\n", display.Plain(strings.Join(o.paths, ", ")))
	}
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }
