package coordinator

import (
	"context"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/rule"
	"github.com/hopnet-project/hopnet/internal/weights"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// learn gives a draft with patterns the weights of its rule, or of the rule that suits it.
func (b *builder) learn(ctx context.Context, draft *net) (*net, error) {
	named := draft.Spec.GetMemory().Rule
	if named == pb.Rule_RULE_UNSPECIFIED {
		return b.chooseRule(ctx, draft)
	}
	n, err := b.under(ctx, draft, named)
	if err == nil && b.name != "" {
		n.Advice, err = b.advise(ctx, n)
	}
	return n, err
}

// under is a new draft with the same patterns, under one rule.
func (b *builder) under(ctx context.Context, draft *net, r pb.Rule) (*net, error) {
	n := b.draft(draft.Manifest)
	n.Rule, n.Advice, n.Divisor, n.Inverse, n.Weights = r, "", 1, nil, nil
	n.Layout, n.Arithmetic = layoutOr(n.Spec.Layout, pb.Layout_LAYOUT_FACTORED), rule.HebbArithmetic(n.neurons(), n.patterns())
	switch r {
	case pb.Rule_RULE_HEBB:
		if n.Spec.Normalize {
			n.Divisor = float64(n.neurons())
		}
	case pb.Rule_RULE_EXPONENTIAL:
		if n.Layout != pb.Layout_LAYOUT_FACTORED {
			return nil, invalid("the exponential rule has no matrix, so its layout is factored")
		}
	case pb.Rule_RULE_PROJECTION:
		return n, b.project(ctx, n)
	case pb.Rule_RULE_STORKEY:
		return n, b.adapt(ctx, n, &pb.Job{Kind: &pb.Job_Storkey{Storkey: &pb.StorkeyJob{}}}, 8)
	case pb.Rule_RULE_DONG:
		return n, b.learnDong(ctx, n)
	default:
		return nil, invalid("this release does not know %v", r)
	}
	return n, b.c.fits(ctx, n, b.partitions)
}

// project stores the inverse of the patterns' overlaps.
func (b *builder) project(ctx context.Context, n *net) error {
	patterns := n.patterns()
	if patterns > rule.MaxProjection {
		return invalid("the projection rule takes up to %d patterns, and there are %d; use --rule exponential", rule.MaxProjection, patterns)
	}
	n.Arithmetic.Element = pb.Element_ELEMENT_FLOAT64
	if err := b.c.fits(ctx, n, b.partitions); err != nil || patterns == 0 {
		return err
	}
	release, err := b.c.reserve(ctx, uint64(2*8*patterns*patterns))
	if err != nil {
		return err
	}
	defer release()
	gram, err := n.gram(ctx)
	if err != nil {
		return err
	}
	var inverse []float64
	inverse, n.Arithmetic = rule.Invert(gram, patterns, n.neurons())
	n.Inverse, err = writeBytes(b.scope, raw.Bytes(inverse))
	return err
}

// gram is the upper triangle of the patterns' overlaps. It holds a range of their neurons at a time.
func (n *net) gram(ctx context.Context) ([]float64, error) {
	const heldWords = 2 << 20
	count, patterns := n.patterns(), n.patternReader()
	gram, differing := make([]float64, count*count), make([]int32, count)
	for first, span := 0, 64*(heldWords/count); first < n.neurons(); first += span {
		size := min(span, n.neurons()-first)
		stride := bitvec.WordCount(size)
		words := make([]uint64, 0, count*stride)
		for p := range count {
			part, err := patterns.part(p, first, size)
			if err != nil {
				return nil, err
			}
			words = append(words, part.Words()...)
		}
		for p := 0; p < count && ctx.Err() == nil; p++ {
			clear(differing)
			kernel.XorCount(differing[p:], words[p*stride:], stride, words[p*stride:][:stride])
			for q := p; q < count; q++ {
				gram[p*count+q] += float64(size - 2*int(differing[q]))
			}
		}
	}
	return gram, ctx.Err()
}

// adapt stores the weights that a job learns on the nodes from the net's patterns. The job holds so many bytes for
// each weight of its own rows, and emits those.
func (b *builder) adapt(ctx context.Context, n *net, job *pb.Job, weightBytes uint64) error {
	if n.Spec.Layout == pb.Layout_LAYOUT_FACTORED {
		return invalid("this rule's weights are a matrix; use --layout dense or sparse")
	}
	if n.neurons() > maxDenseNeurons {
		return invalid("this rule's weights are a matrix, for %d neurons at most; use --rule hebb, projection or exponential", maxDenseNeurons)
	}
	patterns := passingCopy(b.scope, n.Manifest)
	patterns.Rule, patterns.Layout = pb.Rule_RULE_HEBB, pb.Layout_LAYOUT_FACTORED
	l, err := b.c.occupy(ctx, demand{
		kind: "learn", net: patterns, execution: &pb.Execution{Partitions: b.partitions}, batches: 1,
		batchBytes: func(load *pb.LoadJob) uint64 { return weightBytes * uint64(load.Count) * uint64(load.Neurons) },
	})
	if err != nil {
		return err
	}
	defer l.release()
	matrix, err := b.scope.Scratch()
	if err != nil {
		return err
	}
	_, err = l.run(ctx, l.everywhere(job), func(frames []*pb.Frame) error {
		if frames[0].GetEuler() != nil {
			b.history = append(b.history, joinAdapted(frames))
			return nil
		}
		for _, frame := range frames {
			rows := frame.GetRows()
			if _, err := matrix.WriteAt(rows.GetWeights(), 8*int64(rows.GetFirst())*int64(n.neurons())); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return n.setWeights(weights.Matrix(matrix, n.neurons(), pb.Element_ELEMENT_FLOAT64))
}
