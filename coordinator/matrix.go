package coordinator

import (
	"context"
	"io"

	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/round"
	"github.com/hopnet-project/hopnet/internal/rule"
	"github.com/hopnet-project/hopnet/internal/weights"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func (b *builder) takeWeights(ctx context.Context, n *net, given *pb.Given) error {
	if n.Spec.Normalize {
		n.Divisor = float64(n.neurons())
	}
	if given.GetElement() == pb.Element_ELEMENT_UNSPECIFIED {
		count, err := b.upload.count(pb.Part_PART_ENTRIES, layout.EntrySize, "entry")
		if err != nil {
			return err
		}
		return b.setFittingWeights(ctx, n, weights.Entries(b.scope.Reader(b.upload[pb.Part_PART_ENTRIES]), n.neurons(), int64(count)))
	}
	file := b.scope.Reader(b.upload[pb.Part_PART_WEIGHTS])
	if size := int64(n.neurons() * n.neurons() * layout.ElementSize(given.Element)); size == 0 || file.Size() != size {
		return invalid("the weights take %d bytes, and a matrix of %v for %d neurons takes %d", file.Size(), given.Element, n.neurons(), size)
	}
	return b.setFittingWeights(ctx, n, weights.Matrix(file, n.neurons(), given.Element))
}

// setFittingWeights is setWeights for a matrix that may be far larger than the request: it ends with the call, and
// writes no dense rows that the nodes could not hold.
func (b *builder) setFittingWeights(ctx context.Context, n *net, source weights.Source) error {
	watched := source.Until(ctx)
	survey, err := n.survey(watched)
	if err == nil && n.Layout == pb.Layout_LAYOUT_DENSE {
		n.Weights = &pb.File{}
		err = b.c.fits(ctx, n, b.partitions)
	}
	if err != nil {
		return err
	}
	return n.writeWeights(survey, watched)
}

// setWeights stores a matrix as the net's rows.
func (n *net) setWeights(source weights.Source) error {
	survey, err := n.survey(source)
	if err != nil {
		return err
	}
	return n.writeWeights(survey, source)
}

// survey sets the net's arithmetic, and the layout that its spec asks for or else the best.
func (n *net) survey(source weights.Source) (weights.Survey, error) {
	survey, err := weights.Inspect(source, n.neurons())
	if err != nil {
		return survey, err
	}
	n.Arithmetic, n.Layout = survey.Arithmetic, layoutOr(n.Spec.Layout, survey.Layout())
	if n.Layout == pb.Layout_LAYOUT_DENSE && n.neurons() > maxDenseNeurons {
		err = invalid("given weights in dense rows are for %d neurons at most; use --layout sparse", maxDenseNeurons)
	}
	return survey, err
}

func (n *net) writeWeights(survey weights.Survey, source weights.Source) (err error) {
	n.Weights, err = write(n.scope, func(w io.Writer) error { return survey.Write(w, source, n.Layout) })
	return err
}

const tableLimit = 256 << 20 // bytes of patterns from which a matrix is written out

// source streams the net's rows, which are not yet divided by its divisor.
func (n *net) source() (weights.Source, error) {
	switch file := n.scope.Reader(n.Weights); {
	case n.Weights != nil && n.Layout == pb.Layout_LAYOUT_SPARSE:
		return weights.Entries(file, n.neurons(), file.Size()/layout.EntrySize), nil
	case n.Weights != nil:
		return weights.Bands(file, n.neurons(), n.Arithmetic.Element), nil
	case n.Spec.GetGaussian() != nil:
		return weights.Generated(rule.Gaussian(n.neurons(), n.Spec.GetGaussian().Symmetry, n.Spec.Seed), n.neurons()), nil
	case n.Rule == pb.Rule_RULE_EXPONENTIAL:
		return nil, invalid("the exponential rule has no weight matrix; create the net with another --rule")
	case n.neurons() > maxDenseNeurons || rule.TableBytes(n.neurons(), n.patterns()) > tableLimit:
		return nil, invalid("the weights of %d neurons and %d patterns are too many to write out", n.neurons(), n.patterns())
	}
	var files []io.Reader
	for _, segment := range n.Segments {
		files = append(files, n.scope.Reader(segment.File).All())
	}
	in := io.MultiReader(append(files, n.scope.Reader(n.Inverse).All())...)
	var err error
	read := func(data []byte) {
		if err == nil {
			_, err = io.ReadFull(in, data)
		}
	}
	generator := rule.FromPatterns(n.Rule, rule.ReadTable(n.segments(), 0, n.neurons(), read, round.Serially), read)
	return weights.Generated(generator, n.neurons()), err
}
