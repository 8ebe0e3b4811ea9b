package command

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// parsed is a flag's value that a function reads and checks.
type parsed[T comparable] struct {
	value *T
	kind  string
	parse func(string) (T, error)
	show  func(T) string
}

func (p parsed[T]) Type() string { return p.kind }

func (p parsed[T]) String() string {
	if zero := new(T); p.value == nil || *p.value == *zero {
		return ""
	} else if p.show != nil {
		return p.show(*p.value)
	}
	return fmt.Sprint(*p.value)
}

func (p parsed[T]) Set(text string) (err error) {
	*p.value, err = p.parse(text)
	return err
}

// wholeFlag adds a flag for a whole number from least on. A default of 0 is not shown.
func wholeFlag(flags *pflag.FlagSet, to *int, name string, value, least int, usage string) {
	*to = value
	flags.Var(parsed[int]{value: to, kind: "int", parse: wholeBetween(least, math.MaxInt32)}, name, usage)
}

func wholeBetween(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("it takes a whole number from %d to %d", least, most)
		}
		return n, nil
	}
}

// positive adds a flag for a whole number from 1 on, so that 0 can mean that it was not given.
func positive(flags *pflag.FlagSet, to *int, name string, value int, usage string) {
	wholeFlag(flags, to, name, value, 1, usage)
}

// realFlag adds a flag for a number between two bounds.
func realFlag(flags *pflag.FlagSet, to *float64, name string, value, least, most float64, usage string) {
	*to = value
	flags.Var(parsed[float64]{value: to, kind: "float", parse: realBetween(least, most)}, name, usage)
}

func realBetween(least, most float64) func(string) (float64, error) {
	return func(text string) (float64, error) {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || !(least <= x && x <= most) {
			return 0, fmt.Errorf("it takes a number from %g to %g", least, most)
		}
		return x, nil
	}
}

func parseFinite(text string) (float64, error) {
	x, err := realBetween(-math.MaxFloat64, math.MaxFloat64)(text)
	if err != nil {
		return 0, errors.New("it takes a finite number")
	}
	return x, nil
}

// arguments checks the number of a command's arguments; most is -1 for any number.
func arguments(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("got %s; the usage is: %s", count(len(args), "argument"), command.UseLine())
		}
		return nil
	}
}

// noOtherCommand refuses a word that names none of a command's own, and lists those.
func noOtherCommand(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, own := range command.Commands() {
		names = append(names, own.Name())
	}
	return fmt.Errorf("%s has no %q; it has %s", command.Name(), args[0], strings.Join(names, ", "))
}

// onlyWith refuses flags that would do nothing, because what they need is not so.
func onlyWith(flags *pflag.FlagSet, so bool, needs string, names ...string) error {
	for _, name := range names {
		if flags.Changed(name) && !so {
			return usagef("--%s goes with %s", name, needs)
		}
	}
	return nil
}

// ifGiven is a flag's value, or nil if it was not given.
func ifGiven[T any](flags *pflag.FlagSet, name string, value T) *T {
	if !flags.Changed(name) {
		return nil
	}
	return &value
}
