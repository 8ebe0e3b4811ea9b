package command

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/format"
	"github.com/hopnet-project/hopnet/internal/picture"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// watchFlips starts the trace and the record, and returns the settings that ask for them.
func (r *recalling) watchFlips(w *client.Watcher) (*client.RecallSettings, error) {
	settings := proto.CloneOf(r.request.Settings)
	trace, err := r.files.createCSV(r.trace, "run", "sweep", "neuron", "value", "energy")
	if err != nil {
		return nil, err
	}
	record, err := r.files.createCSV(r.record, "run", "sweep", "energy", "overlap", "pattern")
	if settings.Trace = trace != nil; record != nil {
		settings.Record = &pb.Record{Every: uint32(r.every), Energy: true}
	}
	w.Trace = func(t *client.Trace) (err error) {
		for k := 0; k < len(t.Runs) && err == nil; k++ {
			err = trace.Add(t.Runs[k], t.Sweep, t.Neurons[k], valueOf(r.net, t.On[k]), t.Energies[k])
		}
		return err
	}
	w.Sample = func(s client.Sample) error {
		if s.Nearest == nil {
			return record.Add(s.Run, s.Sweep, s.Energy, nil, nil)
		}
		return record.Add(s.Run, s.Sweep, s.Energy, overlapOf(s.Nearest, r.net), s.Nearest.Index)
	}
	return settings, err
}

// startStates starts --out and --out-dir, and returns what writes a run to them.
func (r *recalling) startStates(runs int) (func(client.Run) error, error) {
	write, err := func(client.State) error { return nil }, error(nil)
	switch {
	case extension(r.out) == ".png" && runs > 1:
		return nil, usagef("a picture holds one state, and there are %d runs; use --out-dir, or --plot for a contact sheet", runs)
	case extension(r.out) == ".png":
		var file *format.File
		file, err = r.files.create(r.out)
		write = func(state client.State) error { return picture.WritePNG(file, pictureOf(r.net, state, "")) }
	case r.out != "":
		write, err = createStates(&r.files, r.out, runs, int(r.net.Neurons), offValue(r.net))
	}
	if err != nil {
		return nil, err
	}
	if r.outDir != "" {
		if err := os.MkdirAll(r.outDir, 0o777); err != nil {
			return nil, usagef("--out-dir: %v", err)
		}
	}
	return func(run client.Run) error {
		if err := write(run.State); err != nil || r.outDir == "" {
			return err
		}
		return r.writePicture(run, len(fmt.Sprint(runs-1)))
	}, nil
}

// writePicture names its file by run and probe, so that no two are the same and none is a probe's own file.
func (r *recalling) writePicture(run client.Run, digits int) error {
	probe, _, _ := strings.Cut(r.probeName(run.Run.Run), "#")
	safe := []rune(strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) || c == '_' {
			return c
		}
		return '-'
	}, strings.TrimSuffix(probe, filepath.Ext(probe))))
	file, err := format.Create(filepath.Join(r.outDir, fmt.Sprintf("%0*d-%s.png", digits, run.Run.Run, string(safe[:min(len(safe), 48)]))))
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := picture.WritePNG(file, pictureOf(r.net, run.State, "")); err != nil {
		return err
	}
	return file.Commit()
}
