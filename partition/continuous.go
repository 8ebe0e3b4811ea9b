package partition

import (
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/round"
	"github.com/hopnet-project/hopnet/internal/rule"
	"github.com/hopnet-project/hopnet/partition/euler"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// runEuler gives the Euler loop the rows that a job names: a grid, weights that it learns, or the shard's.
func runEuler(job *pb.EulerJob, bounds []uint32, shard *Shard, link *round.Link) *pb.Result {
	switch {
	case job.Grid != nil:
		return euler.Run(job, bounds, euler.GridNet(job.Grid), link)
	case job.GetDong() != nil:
		var patterns *rule.Table
		if shard.patterns != nil {
			patterns = shard.patterns.table
		}
		learnt := euler.Learn(job, bounds, patterns, link)
		emitRows(bounds, link, func(i int, dst []float64) {
			for j := range dst {
				dst[j] = float64(learnt.Row(j)[i])
			}
		})
		return &pb.Result{}
	}
	rows, factor := shard.rows.continuous()
	net := euler.Net{Rows: rows, Divisor: shard.spec.Divisor * factor, Input: shard.input, Thresholds: shard.thresholds}
	return euler.Run(job, bounds, net, link)
}

func (d *dense[W, F]) continuous() (euler.Rows, float64) {
	if raw.Size[W]() == 1 && d.largest <= 1 {
		return euler.Dense[kernel.Sign](raw.As[kernel.Sign](raw.Bytes(d.weights))), 1
	}
	return euler.Dense[W](d.weights), 1
}

func (s *sparse[F]) continuous() (euler.Rows, float64) {
	return euler.Sparse[F]{Starts: s.starts, Columns: s.sources, Weights: s.weights, Heeded: s.heeded}, s.scale.boost
}

func (f *factored) continuous() (euler.Rows, float64) {
	if f.projection != nil {
		return euler.Factored{Table: f.table, Inverse: f.projection.Inverse, Diagonal: f.projection.diagonal}, 1
	}
	return euler.Factored{Table: f.table}, 1
}
