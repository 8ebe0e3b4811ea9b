// Package problem turns an instance into a net, and a net's final state into a checked answer. It runs nothing, and
// repairs nothing.
package problem

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/weights"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Problem is how the engine solves an instance. It has either Euler or Sweeps.
type Problem struct {
	Runs, Steps int    // by default
	Usual       int    // the steps in which a run is likely to end, if that is well below its limit
	Maximize    bool   // whether a larger objective is better
	Anneals     bool   // whether longer runs give better answers
	Advice      string // for when no run is valid

	// Net gives the weights, unless the job has grid rows. It is asked for run 0 alone, unless NetForEachRun.
	Net           func(run int) Net
	NetForEachRun bool

	// Euler is the job of continuous runs on the whole net. tuned is the coefficients at which Tuning, if any, ended.
	Euler  func(steps int, tuned []float32) *pb.EulerJob
	Tuning *pb.EulerJob
	Input  func(run int) []float32 // if each run has its own

	// Sweeps is the dynamics of discrete runs from random starts, with their temperatures if they anneal.
	Sweeps func(sweeps int) (settings *pb.RecallSettings, anneal []float64)

	// Annealer, if not nil, gives Sweeps its temperatures, and reads states in place of Read.
	Annealer *Annealer

	// Read checks a run's final state against the instance. A continuous neuron is on above a half.
	Read func(run int, on bitvec.Vector) Answer
}

// Net is a problem's weights.
type Net struct {
	Neurons int
	Units   pb.Units
	Layout  pb.Layout // or unspecified, for the engine to choose
	Weights weights.Source
	Input   []float64 // or nil
}

// Answer is what a state says about an instance.
type Answer struct {
	Valid     bool
	Objective float64
	Solution  []int32
}

// Data is the bulk of an instance.
type Data struct {
	Matrix  []float64 // row by row
	Vector  []float64
	Entries Entries
}

// Entries is a sparse matrix as it is uploaded, two words to an entry.
type Entries []uint64

// Len is the number of entries.
func (e Entries) Len() int { return len(e) / 2 }

// At is entry k.
func (e Entries) At(k int) (row, column int, value float64) {
	return int(uint32(e[2*k])), int(e[2*k] >> 32), math.Float64frombits(e[2*k+1])
}

// New checks an instance and its settings. Every error is a fault in them.
func New(header *pb.SolveHeader, data Data) (*Problem, error) {
	s := header.Settings
	for _, values := range [][]float64{data.Matrix, data.Vector, header.GetTsp().GetX(), header.GetTsp().GetY(), {s.GetTarget()}} {
		if k := slices.IndexFunc(values, func(x float64) bool { return !(math.Abs(x) <= weights.MaxValue) }); k >= 0 {
			return nil, fmt.Errorf("the problem has a value of %g; the limit is %g", values[k], weights.MaxValue)
		}
	}
	switch instance := header.Problem.(type) {
	case *pb.SolveHeader_Tsp:
		return newTsp(instance.Tsp, data.Matrix, s)
	case *pb.SolveHeader_Queens:
		return newQueens(int(instance.Queens.GetSize()), s)
	case *pb.SolveHeader_OneHot:
		return newOneHot(int(instance.OneHot.GetSize()), s)
	case *pb.SolveHeader_Assignment:
		return newAssignment(instance.Assignment, data.Matrix, s)
	case *pb.SolveHeader_Converter:
		return newConverter(instance.Converter, data.Vector, s)
	case *pb.SolveHeader_IndependentSet:
		return newIndependentSet(instance.IndependentSet, data, s)
	case *pb.SolveHeader_Quadratic:
		return newQuadratic(instance.Quadratic, data, s)
	}
	return nil, errors.New("this release does not know that problem")
}
