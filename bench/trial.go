package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

//go:embed baselines.py
var baselines []byte

// trial is one row's scratch folder and processes. Its methods end the row when something goes wrong.
type trial struct {
	suite
	ctx     context.Context
	row     string
	dir     string
	random  *rand.Rand
	server  string // the coordinator that hopctl uses; with none, its cluster is embedded
	kernel  string // HOPNET_KERNEL
	daemons []*exec.Cmd
}

// embeddedNets is the folder, within a trial's, where the embedded cluster keeps nets.
const embeddedNets = "embedded"

// failure unwinds a row.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func expect(holds bool, format string, args ...any) {
	if !holds {
		check(fmt.Errorf(format, args...))
	}
}

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

// try gives measure a trial, and leaves no file or process behind.
func (s suite) try(ctx context.Context, row string, measure func(*trial)) (err error) {
	t := &trial{suite: s, ctx: ctx, row: row, random: newRandom()}
	defer func() {
		t.stopDaemons()
		err = os.RemoveAll(t.dir)
		if cause := recover(); cause != nil {
			f, ok := cause.(failure)
			if !ok {
				panic(cause)
			}
			err = f.error
		}
	}()
	t.dir = must(os.MkdirTemp("", "hopnet-bench"))
	measure(t)
	return nil
}

func (t *trial) path(name string) string { return filepath.Join(t.dir, name) }

func (t *trial) write(name string, data []byte) { check(os.WriteFile(t.path(name), data, 0o600)) }

// command keeps the user's settings from the product, and leaves OpenBLAS free to choose its kernels and threads.
func (t *trial) command(program string, args ...any) *exec.Cmd {
	command := exec.CommandContext(t.ctx, program)
	for _, arg := range args {
		command.Args = append(command.Args, fmt.Sprint(arg))
	}
	command.Dir = t.dir
	command.Env = append(slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "HOPNET_") || strings.HasPrefix(setting, "OPENBLAS_")
	}), "HOPNET_DATA_DIR="+t.path(embeddedNets), "HOPNET_SERVER="+t.server, "HOPNET_KERNEL="+t.kernel)
	return command
}

// reply is what the rows read of the JSON from hopctl and the baselines.
type reply struct {
	took time.Duration // the whole command

	Seconds    float64
	Versions   string
	Rule       string
	Nodes      []struct{}
	Partitions json.RawMessage // a list for a net, and a number for runs
	LambdaMax  float64         `json:"lambda_max"`
	SumSquares float64         `json:"sum_squares"`
	Best       struct {
		Objective float64
		Solution  []int
	}
	Runs []struct {
		Outcome       string
		Steps, Sweeps int
		Objective     float64
		Nearest       struct{ Index, Distance int }
	}
}

// execute runs a command to its end, and meanwhile calls watch, which is not to block.
func execute(command *exec.Cmd, watch ...func(*os.Process)) (took time.Duration, err error) {
	var complaints bytes.Buffer
	command.Stderr = &complaints
	began := time.Now()
	if err := command.Start(); err != nil {
		return 0, err
	}
	for _, w := range watch {
		w(command.Process)
	}
	err = command.Wait()
	const noValidAnswer = 3 // a solver's result, which its row judges
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != noValidAnswer) {
		return 0, fmt.Errorf("%s %v: %w: %s", filepath.Base(command.Path), command.Args[1:], err, bytes.TrimSpace(complaints.Bytes()))
	}
	return time.Since(began), nil
}

// ask runs a command that prints JSON.
func ask(command *exec.Cmd) (r reply, err error) {
	var out bytes.Buffer
	command.Stdout = &out
	if r.took, err = execute(command); err != nil {
		return r, err
	}
	return r, json.Unmarshal(out.Bytes(), &r)
}

func (t *trial) hopctlCommand(args ...any) *exec.Cmd {
	return t.command(filepath.Join(t.binaries, "hopctl"), append([]any{"--json"}, args...)...)
}

func (t *trial) hopctl(args ...any) reply { return must(ask(t.hopctlCommand(args...))) }

// timed runs hopctl three times, and returns the reply that took the median time.
func (t *trial) timed(args ...any) reply {
	replies := []reply{t.hopctl(args...), t.hopctl(args...), t.hopctl(args...)}
	slices.SortFunc(replies, func(a, b reply) int { return int(a.took - b.took) })
	return replies[1]
}

func (t *trial) askPython(args ...any) reply {
	t.write("baselines.py", baselines)
	python := must(filepath.Abs(must(exec.LookPath(t.python))))
	return must(ask(t.command(python, append([]any{"baselines.py"}, args...)...)))
}

// baselineFile is where a baseline leaves its final states.
const baselineFile = "baseline.npy"

// baseline returns the computing time of a function of baselines.py, or zero if there is no interpreter.
func (t *trial) baseline(args ...any) time.Duration {
	if t.python == "" {
		return 0
	}
	return seconds(t.askPython(args...).Seconds)
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func (t *trial) libraries() string {
	if t.python == "" {
		return "HOPNET_PYTHON is not set, so the Python baselines are left out."
	}
	return "Baselines: " + t.askPython("versions").Versions + "."
}
