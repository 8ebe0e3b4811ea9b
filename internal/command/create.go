package command

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/format"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

type createOptions struct {
	*app
	flags *pflag.FlagSet
	reading
	rule                          pb.Rule
	labels                        string
	neurons, random               int
	weights, from                 string
	gaussian                      bool
	symmetry, perturb, dilute     float64
	units                         pb.Units
	layout                        pb.Layout
	externalInput, thresholdsFile string
	normalize, replace            bool
	dong                          dongOptions
}

func (a *app) createCommand() *cobra.Command {
	o := &createOptions{app: a}
	command := &cobra.Command{
		Use:   "create-net NAME [PATTERN_FILE...]",
		Short: "Create a net from patterns, from weights, at random, or from another net",
		Long: `Create a net from patterns, from weights, at random, or from another net.
A pattern file is text with a pattern in each row, .npy, .npz, idx, a picture, a folder of those, or - for standard
input. Values are 0/1 or -1/+1, and in a picture light is on. The auto rule takes the first of hebb, projection and
exponential under which the patterns come back from noise.`,
		Example: `  hopctl create-net faces photos/ --size 64x64
  hopctl create-net big --neurons 1000000 --random 10000 --rule hebb
  hopctl create-net glass --weights couplings.npy
  hopctl create-net noisy --from faces --perturb 0.3`,
		Args: arguments(1, -1), RunE: a.onCluster(o.run),
	}
	flags := command.Flags()
	o.flags = flags
	enumFlag(command, &o.rule, "rule", "auto", "the learning rule")
	positive(flags, &o.first, "first", 0, "take only so many patterns")
	o.reading.addFlags(flags)
	flags.StringVar(&o.labels, "labels", "", "a `file` with a label for each pattern (default a table's own column of labels)")
	positive(flags, &o.neurons, "neurons", 0, "the size of a net that is empty, random or Gaussian")
	wholeFlag(flags, &o.random, "random", 0, 0, "store so many random patterns")
	flags.StringVar(&o.weights, "weights", "", "a `file` with the matrix, in which row i holds the weights into neuron i, or with named edges")
	flags.BoolVar(&o.gaussian, "gaussian", false, "draw normal weights of variance 1/neurons")
	realFlag(flags, &o.symmetry, "symmetry", 0, -1, 1, "the correlation between Gaussian w_ij and w_ji")
	flags.StringVar(&o.from, "from", "", "copy this `net`")
	realFlag(flags, &o.perturb, "perturb", 0, 0, 1e6, "add noise to the copy's weights, as a multiple of their root mean square")
	realFlag(flags, &o.dilute, "dilute", 0, 0, 1, "cut this share of the copy's connections")
	enumFlag(command, &o.units, "units", "", "whether off is -1 (the default) or 0")
	flags.StringVar(&o.externalInput, "external-input", "", "a `file` with each neuron's held input")
	flags.StringVar(&o.thresholdsFile, "thresholds", "", "a `file` with each neuron's threshold")
	flags.BoolVar(&o.normalize, "normalize", false, "divide Hebb's weights, or given ones, by the number of neurons")
	enumFlag(command, &o.layout, "layout", "auto", "how nodes hold the rows")
	flags.BoolVar(&o.replace, "replace", false, "replace a net of the same name")
	o.dong.addFlags(flags)
	return command
}

func (o *createOptions) check(files []string) error {
	sources := 0
	for _, given := range []bool{len(files) > 0, o.weights != "", o.from != "", o.neurons > 0} {
		if given {
			sources++
		}
	}
	memory := len(files) > 0 || o.neurons > 0 && !o.gaussian
	err := cmp.Or(
		onlyWith(o.flags, len(files) > 0, "pattern files", "first", "labels", "size", "grey-level", "invert"),
		onlyWith(o.flags, o.neurons > 0, "--neurons", "random", "gaussian"),
		onlyWith(o.flags, memory, "a net that stores patterns", "rule", "random"),
		onlyWith(o.flags, o.gaussian, "--gaussian", "symmetry"),
		onlyWith(o.flags, o.from != "", "--from", "perturb", "dilute"),
		onlyWith(o.flags, o.rule == client.Dong, "--rule dong", dongFlags...),
	)
	if err == nil && sources != 1 {
		return usagef("a net is made from exactly one of: pattern files, --neurons, --weights and --from")
	}
	return err
}

func (o *createOptions) run(ctx context.Context, c *client.Client, args []string) (err error) {
	name, files := args[0], args[1:]
	if err := o.check(files); err != nil {
		return err
	}
	spec := &pb.NetSpec{Neurons: uint32(o.neurons), Units: o.units, Layout: o.layout, Normalize: o.normalize, Seed: o.seed}
	net := client.NewNet{Spec: spec, Replace: o.replace, Partitions: o.partitions}
	switch {
	case o.from != "":
		spec.Weights = &pb.NetSpec_Derived{Derived: &pb.Derived{Source: o.from, Perturb: o.perturb, Dilute: o.dilute}}
		var source *client.Net
		source, err = c.Describe(ctx, o.from, 0)
		spec.Neurons = source.GetNeurons()
	case o.weights != "":
		err = o.fromWeights(&net)
	case o.gaussian:
		spec.Weights = &pb.NetSpec_Gaussian{Gaussian: &pb.Gaussian{Symmetry: o.symmetry}}
	default:
		spec.Weights = &pb.NetSpec_Memory{Memory: &pb.Memory{Rule: o.rule, Random: uint32(o.random), Dong: o.dong.spec(o.rule)}}
		err = o.fromPatterns(&net, files)
	}
	if err != nil {
		return err
	}
	if net.Input, err = readVector(o.externalInput, int(spec.Neurons)); err != nil {
		return err
	}
	if net.Thresholds, err = readVector(o.thresholdsFile, int(spec.Neurons)); err != nil {
		return err
	}
	create := func() (*client.Change, error) { return c.Create(ctx, name, net) }
	return o.change("Created", func() (*client.Change, error) { return o.dong.recorded(create) })
}

func (o *createOptions) fromPatterns(net *client.NewNet, files []string) error {
	if len(files) == 0 {
		return nil
	}
	patterns := o.readPatterns(files, o.reading)
	first, err := firstOf(patterns)
	if err != nil {
		return err
	}
	if first.Width == 0 && o.size != (size{}) {
		o.warn("%s holds flat rows, so the net gets no shape; --size resizes only pictures", first.Path)
	}
	net.Spec.Neurons, net.Spec.Picture = uint32(first.Bits.Len()), o.picture(first)
	net.Patterns, err = o.toStore(patterns, o.labels, o.first > 0)
	return err
}

func (o *createOptions) fromWeights(net *client.NewNet) error {
	w, err := format.OpenWeights(o.weights)
	if err != nil {
		return err
	}
	elements := map[format.Element]pb.Element{
		format.Int8: pb.Element_ELEMENT_INT8, format.Int16: pb.Element_ELEMENT_INT16,
		format.Float32: pb.Element_ELEMENT_FLOAT32, format.Float64: pb.Element_ELEMENT_FLOAT64,
	}
	net.Spec.Neurons, net.Spec.Weights = uint32(min(w.Neurons, math.MaxUint32)), &pb.NetSpec_Given{Given: &pb.Given{Element: elements[w.Element]}}
	o.tellOrder(w)
	if w.Element != 0 {
		net.Weights = w.Chunks()
		return nil
	}
	net.Entries = func(yield func(client.Entry) bool) {
		for _, entry := range w.Entries {
			if !yield(client.Entry(entry)) {
				return
			}
		}
	}
	return nil
}

// tellOrder says which neuron is which where the file does not show it, since a net keeps no names of neurons.
func (o *createOptions) tellOrder(w *format.Weights) {
	if w.Order == format.AsGiven {
		return
	}
	rule := "their numbers in " + o.weights
	if w.Order == format.ByMention {
		rule = "first mention in " + o.weights + ", a row's source before its target"
	}
	var examples []string
	for i, name := range w.Names[:min(len(w.Names), 3)] {
		examples = append(examples, fmt.Sprintf("%d is %.40q", i, name))
	}
	if len(examples) < len(w.Names) {
		examples = append(examples, "...")
	}
	o.warn("neurons are in order of %s: %s", rule, strings.Join(examples, ", "))
}
