package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

const maxListItems = 1000

// itemList is a flag with comma-separated values, which may also be given several times.
type itemList[T comparable] struct {
	values *[]T
	parse  func(string) (T, error)
	set    bool // whether a repeated value counts once, and there are up to maxListItems
	given  bool
}

func (l *itemList[T]) Type() string { return "list" }

func (l *itemList[T]) String() string {
	var texts []string
	for _, value := range *l.values {
		texts = append(texts, fmt.Sprint(plainValue(value)))
	}
	return strings.Join(texts, ",")
}

func (l *itemList[T]) Set(text string) error {
	if !l.given {
		*l.values, l.given = nil, true
	}
	for item := range strings.SplitSeq(text, ",") {
		value, err := l.parse(strings.TrimSpace(item))
		if err != nil {
			return fmt.Errorf("at %q: %w", item, err)
		}
		if !l.set || !slices.Contains(*l.values, value) {
			*l.values = append(*l.values, value)
		}
		if l.set && len(*l.values) > maxListItems {
			return fmt.Errorf("a list has up to %d values", maxListItems)
		}
	}
	return nil
}

// sequenceFlag adds a flag for values whose places matter.
func sequenceFlag[T comparable](flags *pflag.FlagSet, to *[]T, name string, parse func(string) (T, error), usage string) {
	flags.Var(&itemList[T]{values: to, parse: parse}, name, usage)
}

// listFlag adds a flag for a set of values, which keeps their order.
func listFlag[T comparable](flags *pflag.FlagSet, to *[]T, name string, values []T, parse func(string) (T, error), usage string) {
	*to = values
	flags.Var(&itemList[T]{values: to, parse: parse, set: true}, name, usage)
}
