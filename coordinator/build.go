package coordinator

import (
	"context"
	"io"
	"math"

	"github.com/hopnet-project/hopnet/internal/rule"
	"github.com/hopnet-project/hopnet/internal/store"
	"github.com/hopnet-project/hopnet/internal/weights"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	maxNeurons      = 1 << 28
	maxPatterns     = 1 << 20
	maxDenseNeurons = 1 << 18 // of a matrix that the coordinator writes out in full
)

// builder makes a new revision of a net, in files of its scope, and commits nothing.
type builder struct {
	c          *Coordinator
	scope      *store.Scope
	name       string // empty for a passing net
	partitions uint32
	upload     upload

	duplicates     []*pb.Duplicate
	duplicateCount uint32
	history        []*pb.Adapted // of weights that adapt
}

// draft starts a revision.
func (b *builder) draft(from *pb.Manifest) *net {
	n := passingCopy(b.scope, from)
	n.Name = b.name
	return n
}

func checkSpec(spec *pb.NetSpec) error {
	derived, symmetry := spec.GetDerived(), spec.GetGaussian().GetSymmetry()
	switch {
	case derived == nil && (spec.Neurons < 1 || spec.Neurons > maxNeurons):
		return invalid("a net has 1 to %d neurons, not %d", maxNeurons, spec.Neurons)
	case pb.Units_name[int32(spec.Units)] == "" || pb.Layout_name[int32(spec.Layout)] == "" || pb.Rule_name[int32(spec.GetMemory().GetRule())] == "":
		return invalid("the units, layout or rule is not one that this release knows")
	case spec.Layout == pb.Layout_LAYOUT_FACTORED && spec.Weights != nil && spec.GetMemory() == nil:
		return invalid("factored rows hold patterns, not a matrix; use --layout dense or sparse")
	case !(math.Abs(symmetry) <= 1):
		return invalid("the symmetry lies between -1 and 1, and is %g", symmetry)
	case !(math.Abs(spec.GetMemory().GetBias()) <= 1):
		return invalid("the bias of random patterns lies between -1 and 1, and is %g", spec.GetMemory().GetBias())
	case !(derived.GetPerturb() >= 0 && derived.GetPerturb() <= 1e6):
		return invalid("a perturbation lies between 0 and a million, and is %g", derived.GetPerturb())
	case !(derived.GetDilute() >= 0 && derived.GetDilute() <= 1):
		return invalid("the share of connections to cut lies between 0 and 1, and is %g", derived.GetDilute())
	}
	return checkPicture(spec.Picture, spec.Neurons)
}

func checkPicture(picture *pb.Picture, neurons uint32) error {
	if picture.GetWidth()+picture.GetHeight() > 0 && uint64(picture.Width)*uint64(picture.Height) != uint64(neurons) {
		return invalid("a picture of %dx%d does not have the net's %d neurons", picture.Width, picture.Height, neurons)
	}
	return nil
}

// create makes a net from a spec and the upload.
func (b *builder) create(ctx context.Context, spec *pb.NetSpec) (n *net, err error) {
	if err := checkSpec(spec); err != nil {
		return nil, err
	}
	n = b.draft(&pb.Manifest{Spec: spec, Divisor: 1})
	if spec.Weights == nil {
		n.Spec.Weights = &pb.NetSpec_Memory{Memory: &pb.Memory{}}
	}
	if err := b.checkParts(n.Spec); err != nil {
		return nil, err
	}
	switch made := n.Spec.Weights.(type) {
	case *pb.NetSpec_Derived:
		err = b.derive(ctx, n, made.Derived)
	case *pb.NetSpec_Given:
		err = b.takeWeights(ctx, n, made.Given)
	case *pb.NetSpec_Gaussian:
		n.Arithmetic, n.Layout = rule.GaussianArithmetic(n.neurons(), made.Gaussian.GetSymmetry()), layoutOr(spec.Layout, pb.Layout_LAYOUT_DENSE)
	}
	if err == nil {
		err = b.takeBiases(n)
	}
	if err != nil {
		return nil, err
	}
	if n.Spec.Units == pb.Units_UNITS_UNSPECIFIED {
		n.Spec.Units = pb.Units_UNITS_BIPOLAR
	}
	if memory := n.Spec.GetMemory(); memory != nil {
		if memory.Random > 0 {
			recipe := &pb.RandomPatterns{Seed: spec.Seed, Bias: memory.Bias}
			n.Segments = []*pb.StoredSegment{{Segment: &pb.Segment{Count: memory.Random, Random: recipe}}}
		}
		return b.add(ctx, n)
	}
	return n, b.c.fits(ctx, n, b.partitions)
}

func layoutOr(wanted, otherwise pb.Layout) pb.Layout {
	if wanted == pb.Layout_LAYOUT_UNSPECIFIED {
		return otherwise
	}
	return wanted
}

// checkParts refuses data that the net would not use.
func (b *builder) checkParts(spec *pb.NetSpec) error {
	given := spec.GetGiven()
	for part, used := range map[pb.Part]bool{
		pb.Part_PART_PATTERNS: spec.GetMemory() != nil, pb.Part_PART_NAMES: spec.GetMemory() != nil,
		pb.Part_PART_WEIGHTS: given.GetElement() != 0, pb.Part_PART_ENTRIES: given != nil && given.Element == 0,
	} {
		if b.upload[part] != nil && !used {
			return invalid("this kind of net takes no %v", part)
		}
	}
	return nil
}

func (b *builder) takeBiases(n *net) error {
	for part, to := range map[pb.Part]**pb.File{pb.Part_PART_INPUT: &n.Input, pb.Part_PART_THRESHOLDS: &n.Thresholds} {
		switch count, err := b.upload.vectors(b.scope, part, n.neurons(), "input or threshold"); {
		case err != nil:
			return err
		case count > 1:
			return invalid("%v has %d values for %d neurons", part, count*n.neurons(), n.neurons())
		case count == 1:
			*to = b.upload[part]
		}
	}
	return nil
}

// derive copies another net, so that either can be deleted, and spoils its weights.
func (b *builder) derive(ctx context.Context, n *net, derived *pb.Derived) error {
	from, err := openNet(b.scope, derived.GetSource())
	if err != nil {
		return err
	}
	n.Spec.Neurons, n.Divisor = from.Spec.Neurons, from.Divisor
	if n.Spec.Units == pb.Units_UNITS_UNSPECIFIED {
		n.Spec.Units = from.Spec.Units
	}
	if n.Spec.Normalize && (from.Rule == pb.Rule_RULE_HEBB || from.Spec.GetGiven() != nil) {
		n.Divisor = float64(n.neurons())
	}
	n.Spec.Picture = from.Spec.Picture
	copyOf := func(file *pb.File) (copied *pb.File) {
		if file != nil && err == nil {
			copied, err = write(b.scope, func(w io.Writer) error {
				_, err := io.Copy(w, b.scope.Reader(file).All())
				return err
			})
		}
		return copied
	}
	n.Input, n.Thresholds, n.Names = copyOf(from.Input), copyOf(from.Thresholds), copyOf(from.Names)
	for _, stored := range from.Segments {
		n.Segments = append(n.Segments, &pb.StoredSegment{Segment: stored.Segment, File: copyOf(stored.File)})
	}
	if err != nil {
		return err
	}
	return b.spoil(ctx, n, from, derived)
}

// spoil gives a draft the imperfect weights of another net. Storing them takes two passes, so the noise of a small net
// is kept rather than drawn twice.
func (b *builder) spoil(ctx context.Context, n, from *net, derived *pb.Derived) error {
	const mostKept = 48 << 20
	bytes, kept := from.sourceBytes(), weights.KeptBytes(n.neurons())
	keep := derived.Perturb != 0 && bytes+kept <= uint64(min(mostKept, b.c.config.ownCapacity()/16))
	if keep {
		bytes += kept
	}
	release, err := b.c.reserve(ctx, bytes)
	if err != nil {
		return err
	}
	defer release()
	source, err := from.source()
	if err == nil {
		source, err = weights.Imperfect(source.Until(ctx), derived.Perturb, derived.Dilute, n.Spec.Seed)
	}
	if err == nil && keep {
		source, err = weights.Kept(source)
	}
	if err != nil {
		return err
	}
	return b.setFittingWeights(ctx, n, source)
}
