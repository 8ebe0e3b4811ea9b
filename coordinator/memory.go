package coordinator

import (
	"context"
	"hash/maphash"
	"io"
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	maxSegments   = 64 // more are joined into one file
	maxDuplicates = 100
)

func needsMemory(n *net) error {
	if n.Spec.GetMemory() == nil {
		return invalid("the weights of net %q do not come from a learning rule, so it cannot store or forget patterns", n.Name)
	}
	return nil
}

// store adds the uploaded patterns to a net.
func (b *builder) store(ctx context.Context, base *net, store *pb.Store) (*net, error) {
	if err := needsMemory(base); err != nil {
		return nil, err
	}
	if store.GetNeurons() != base.Spec.Neurons {
		return nil, invalid("the patterns have %d neurons, and net %q has %d", store.GetNeurons(), base.Name, base.neurons())
	}
	if err := checkPicture(store.Picture, store.Neurons); err != nil {
		return nil, err
	}
	n := b.draft(base.Manifest)
	if n.Spec.Picture == nil {
		n.Spec.Picture = store.Picture
	}
	return b.add(ctx, n)
}

// add appends the uploaded patterns to a draft, and learns its weights.
func (b *builder) add(ctx context.Context, n *net) (*net, error) {
	held := n.patterns()
	count, err := b.upload.count(pb.Part_PART_PATTERNS, bitvec.ByteCount(n.neurons()), "pattern")
	if err != nil {
		return nil, err
	}
	if held+count > maxPatterns {
		return nil, invalid("%d patterns are too many; the limit is %d", held+count, maxPatterns)
	}
	if count == 0 {
		return b.learn(ctx, n)
	}
	n.Segments = append(n.Segments, &pb.StoredSegment{Segment: &pb.Segment{Count: uint32(count)}, File: b.upload[pb.Part_PART_PATTERNS]})
	added, err := uploadedNames(b.scope, b.upload[pb.Part_PART_NAMES], count)
	if err != nil {
		return nil, err
	}
	old, err := b.c.names.of(n)
	if err != nil {
		return nil, err
	}
	if n.Names, err = append(old.padded(held), added...).write(b.scope); err != nil {
		return nil, err
	}
	if len(n.Segments) > maxSegments {
		if err := n.keepOnly(n.indices()); err != nil {
			return nil, err
		}
	}
	if err := b.findDuplicates(n, held); err != nil {
		return nil, err
	}
	return b.learn(ctx, n)
}

// findDuplicates notes the patterns from first on that repeat an earlier one.
func (b *builder) findDuplicates(n *net, first int) error {
	b.duplicates, b.duplicateCount = nil, 0
	patterns, earlier := n.patternReader(), n.patternReader()
	seed, seen := maphash.MakeSeed(), map[uint64]int{}
	for index := range n.patterns() {
		pattern, err := patterns.whole(index)
		if err != nil {
			return err
		}
		hash := maphash.Bytes(seed, pattern.Bytes())
		original, found := seen[hash]
		if !found {
			seen[hash] = index
		}
		if !found || index < first {
			continue
		}
		if other, err := earlier.whole(original); err != nil {
			return err
		} else if other.Distance(pattern) == 0 {
			if b.duplicateCount++; len(b.duplicates) < maxDuplicates {
				b.duplicates = append(b.duplicates, &pb.Duplicate{Index: uint32(index), Original: uint32(original)})
			}
		}
	}
	return nil
}

// forget removes patterns from a net.
func (b *builder) forget(ctx context.Context, base *net, forget *pb.Forget) (*net, error) {
	if err := needsMemory(base); err != nil {
		return nil, err
	}
	old, err := b.c.names.of(base)
	if err != nil {
		return nil, err
	}
	gone, err := chosen(base, old, forget)
	if err != nil {
		return nil, err
	}
	n, kept := b.draft(base.Manifest), slices.DeleteFunc(base.indices(), func(index uint32) bool { return gone[index] })
	var keptNames names
	for _, index := range kept {
		if int(index) < len(old) {
			keptNames = append(keptNames, old[index])
		}
	}
	if n.Names, err = keptNames.write(b.scope); err != nil {
		return nil, err
	}
	if err := n.keepOnly(kept); err != nil {
		return nil, err
	}
	return b.learn(ctx, n)
}

// chosen marks the patterns to forget.
func chosen(n *net, names names, forget *pb.Forget) ([]bool, error) {
	if !forget.GetAll() && len(forget.GetIndices())+len(forget.GetNames()) == 0 {
		return nil, invalid("name the patterns to forget, or all of them")
	}
	gone := slices.Repeat([]bool{forget.All}, n.patterns())
	for _, index := range forget.Indices {
		if int(index) >= len(gone) {
			return nil, invalid("net %q has %d patterns, counted from 0, so there is no pattern %d", n.Name, len(gone), index)
		}
		gone[index] = true
	}
	found := map[string]bool{}
	for _, name := range forget.Names {
		found[name] = false
	}
	for index := 0; index < len(names) && len(found) > 0; index++ {
		name := names.at(index).Name
		if _, wanted := found[name]; wanted && name != "" {
			gone[index], found[name] = true, true
		}
	}
	for _, name := range forget.Names {
		if !found[name] {
			return nil, invalid("net %q has no pattern called %q", n.Name, name)
		}
	}
	return gone, nil
}

// keepOnly rewrites a draft's patterns as one file of the given ones.
func (n *net) keepOnly(indices []uint32) error {
	file, err := write(n.scope, func(w io.Writer) error { return n.writePatterns(w, indices) })
	if n.Segments = nil; len(indices) > 0 {
		n.Segments = []*pb.StoredSegment{{Segment: &pb.Segment{Count: uint32(len(indices))}, File: file}}
	}
	return err
}
