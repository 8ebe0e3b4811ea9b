package partition

import (
	"github.com/hopnet-project/hopnet/internal/round"
	"github.com/hopnet-project/hopnet/partition/criteria"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// runCriteria measures the shard's weights for the stability tests.
func runCriteria(job *pb.CriteriaJob, bounds []uint32, shard *Shard, link *round.Link) *pb.Result {
	rows, factor := shard.rows.measured()
	net := criteria.Net{
		Rows: rows, Divisor: shard.spec.Divisor * factor,
		Largest: shard.spec.Arithmetic.Largest * factor, Symmetric: shard.spec.Arithmetic.Symmetric,
	}
	return &pb.Result{Kind: &pb.Result_Criteria{Criteria: criteria.Run(job, bounds, net, link)}}
}

func (d *dense[W, F]) measured() (criteria.Rows, float64) { return criteria.Dense[W](d.weights), 1 }

func (s *sparse[F]) measured() (criteria.Rows, float64) {
	return criteria.Sparse[F]{Starts: s.starts, Columns: s.sources, Weights: s.weights}, s.scale.boost
}

func (f *factored) measured() (criteria.Rows, float64) {
	if f.projection != nil {
		return criteria.Factored{Table: f.table, Inverse: f.projection.Inverse, Diagonal: f.projection.diagonal}, 1
	}
	return criteria.Factored{Table: f.table}, 1
}
