package command

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/format"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// size is the value of --size.
type size struct{ width, height int }

func parseSize(text string) (s size, err error) {
	width, height, _ := strings.Cut(strings.ToLower(text), "x")
	var wrong error
	s.width, wrong = strconv.Atoi(width)
	if s.height, err = strconv.Atoi(height); cmp.Or(wrong, err) != nil || min(s.width, s.height) < 1 || max(s.width, s.height) > 1<<14 {
		return size{}, errors.New("it takes WIDTHxHEIGHT, such as 64x48, with sides up to 16384")
	}
	return s, nil
}

// reading is how a command turns files into patterns.
type reading struct {
	first     int
	size      size
	greyLevel float64
	invert    bool
	keepFlat  bool
}

func (r *reading) addFlags(flags *pflag.FlagSet) {
	flags.Var(parsed[size]{value: &r.size, kind: "WxH", parse: parseSize}, "size", "resize pictures to this")
	realFlag(flags, &r.greyLevel, "grey-level", 0, 0.001, 255, "the least grey that is on, up to 255 (default Otsu's threshold of each picture)")
	flags.BoolVar(&r.invert, "invert", false, "swap on and off, so that dark is on")
}

// readingOf treats files as a net's patterns were treated. If those were inverted pictures, flat rows are taken to
// hold the net's own values, as --out and export-net write them.
func readingOf(net *client.Net, first int) reading {
	picture := net.Spec.GetPicture()
	r := reading{first: first, greyLevel: picture.GetGreyLevel(), invert: picture.GetInvert(), keepFlat: picture.GetInvert() && picture.Width > 0}
	if picture.GetResize() {
		r.size = size{int(picture.Width), int(picture.Height)}
	}
	return r
}

// picture is what a net should remember of how a pattern was read, or nil if that is nothing.
func (r reading) picture(first format.Pattern) *pb.Picture {
	if first.Width == 0 && r == (reading{first: r.first}) {
		return nil
	}
	return &pb.Picture{
		Width: uint32(first.Width), Height: uint32(first.Height), Resize: r.size != size{} && first.Width > 0,
		GreyLevel: r.greyLevel, Invert: r.invert,
	}
}

func (a *app) readPatterns(paths []string, r reading) iter.Seq2[format.Pattern, error] {
	return format.Patterns(paths, format.PatternOptions{
		Width: r.size.width, Height: r.size.height, GreyLevel: r.greyLevel, Invert: r.invert, KeepFlat: r.keepFlat,
		First: r.first, Stdin: a.stdin,
	})
}

func firstOf(patterns iter.Seq2[format.Pattern, error]) (format.Pattern, error) {
	for pattern, err := range patterns {
		return pattern, err
	}
	return format.Pattern{}, usagef("there is no pattern")
}

func badPattern(p format.Pattern, cause string, args ...any) error {
	return &format.Error{Path: p.Path, Line: p.Line, Cause: fmt.Sprintf(cause, args...)}
}

// fitsNet refuses a pattern of another size or shape than the net's.
func fitsNet(p format.Pattern, net *client.Net) error {
	width, height := int(net.Spec.GetPicture().GetWidth()), int(net.Spec.GetPicture().GetHeight())
	switch {
	case p.Width > 0 && width > 0 && (p.Width != width || p.Height != height):
		return badPattern(p, "it is %dx%d (%d neurons), and net %q is %dx%d (%d); a net made with --size resizes pictures",
			p.Width, p.Height, p.Bits.Len(), net.Name, width, height, net.Neurons)
	case p.Bits.Len() != int(net.Neurons):
		return badPattern(p, "it has %d neurons, and net %q has %d", p.Bits.Len(), net.Name, net.Neurons)
	}
	return nil
}

// checkUnchanged refuses a run on another revision than the one that its inputs were read for.
func checkUnchanged(described, running *client.Net) error {
	if running.Fingerprint != described.Fingerprint {
		return fmt.Errorf("net %q was changed while the command read its inputs; run it again", running.Name)
	}
	return nil
}

// readFor reads patterns, probes or masks, each of which must fit a net.
func (a *app) readFor(net *client.Net, paths []string, r reading) iter.Seq2[format.Pattern, error] {
	patterns := a.readPatterns(paths, r)
	return func(yield func(format.Pattern, error) bool) {
		for p, err := range patterns {
			if err == nil {
				err = fitsNet(p, net)
			}
			if !yield(p, err) || err != nil {
				return
			}
		}
	}
}

// wholeStates gathers states that have no unknown neuron, and their names.
func wholeStates(patterns iter.Seq2[format.Pattern, error]) (states []client.State, names []string, _ error) {
	for p, err := range patterns {
		if err := cmp.Or(err, needsWhole(p)); err != nil {
			return nil, nil, err
		}
		states, names = append(states, p.Bits), append(names, p.Name)
	}
	return states, names, nil
}

func needsWhole(p format.Pattern) error {
	if p.Known.Len() > 0 {
		return badPattern(p, "a ? is for probes of recall; here each neuron needs a value")
	}
	return nil
}

// toStore labels patterns, one label each: from labelFile or, without one, from their own tables. cut says that --first
// may have left later labels unused.
func (a *app) toStore(patterns iter.Seq2[format.Pattern, error], labelFile string, cut bool) (client.Patterns, error) {
	var labels []string
	if labelFile != "" {
		var err error
		if labels, err = format.Labels(labelFile); err != nil {
			return nil, err
		}
	}
	warned := false
	return func(yield func(client.Pattern, error) bool) {
		n := 0
		for p, err := range patterns {
			stored := client.Pattern{Bits: p.Bits, Name: p.Name, Label: p.Label}
			if n < len(labels) {
				stored.Label = labels[n]
			} else if p.LabelErr != nil && !warned {
				a.warn("%v. Patterns with such labels are stored without them", p.LabelErr)
				warned = true
			}
			if n++; !yield(stored, cmp.Or(err, needsWhole(p))) {
				return
			}
		}
		if labelFile != "" && (n > len(labels) || n < len(labels) && !cut) {
			yield(client.Pattern{}, &format.Error{Path: labelFile, Cause: fmt.Sprintf("it has %s for %s", count(len(labels), "label"), count(n, "pattern"))})
		}
	}, nil
}
