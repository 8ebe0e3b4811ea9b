package command

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// enum is an enumeration of the API.
type enum interface {
	~int32
	Descriptor() protoreflect.EnumDescriptor
}

// word is a value as users write it: SCHEDULE_RANDOM is "random", OUTCOME_FIXED_POINT "fixed-point", and zero "".
func word[E enum](value E) string {
	values := value.Descriptor().Values()
	named := values.ByNumber(protoreflect.EnumNumber(value))
	if named == nil || value == 0 {
		return ""
	}
	prefix := strings.TrimSuffix(string(values.Get(0).Name()), "UNSPECIFIED")
	return strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(string(named.Name()), prefix)), "_", "-")
}

// words lists an enumeration's values by number. Zero has the given word, and none if that is empty.
func words[E enum](zero string) []string {
	list := []string{zero}
	for value := E(1); word(value) != ""; value++ {
		list = append(list, word(value))
	}
	return list
}

func choices(list []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(word string) bool { return word == "" })
}

// wordIndex finds a word in a list, in either case.
func wordIndex(list []string, text string) (int, error) {
	if at := slices.Index(list, strings.ToLower(text)); at >= 0 && text != "" {
		return at, nil
	}
	return 0, errors.New("it takes one of " + strings.Join(choices(list), ", "))
}

// parseEnum returns what reads one of an enumeration's words.
func parseEnum[E enum](list []string) func(string) (E, error) {
	return func(text string) (E, error) {
		at, err := wordIndex(list, text)
		return E(at), err
	}
}

// wordFlag adds a flag with its choices in the help and in completion.
func wordFlag(command *cobra.Command, value pflag.Value, name, usage string, list []string) {
	list = choices(list)
	command.Flags().Var(value, name, usage+": "+strings.Join(list, ", "))
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(list, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// choiceFlag adds a flag for one of some words.
func choiceFlag(command *cobra.Command, to *string, name, value, usage string, list ...string) {
	*to = value
	wordFlag(command, parsed[string]{value: to, kind: "name", parse: func(text string) (string, error) {
		at, err := wordIndex(list, text)
		return list[at], err
	}}, name, usage, list)
}

// enumFlag adds a flag for an enumeration. zero is the word for the zero value, if users may write it.
func enumFlag[E enum](command *cobra.Command, to *E, name, zero, usage string) {
	list := words[E](zero)
	wordFlag(command, parsed[E]{to, "name", parseEnum[E](list), word[E]}, name, usage, list)
}

// enumListFlag is enumFlag for a set of values.
func enumListFlag[E enum](command *cobra.Command, to *[]E, name string, values []E, zero, usage string) {
	list := words[E](zero)
	*to = values
	wordFlag(command, &itemList[E]{values: to, parse: parseEnum[E](list), set: true}, name, usage, list)
}
