package main

import (
	"strconv"
	"strings"
)

// flags is the flags of a command that have not been read yet. Reading one that was not given yields zero.
type flags map[string]string

// splitFlags expects the arguments before the flags.
func splitFlags(words []string) (args []string, f flags) {
	parts, f := strings.Split(strings.Join(words, " "), " --"), flags{}
	for _, part := range parts[1:] {
		name, value, _ := strings.Cut(part, " ")
		f[name] = value
	}
	return strings.Fields(parts[0]), f
}

func (f flags) take(name string) (value string, given bool) {
	value, given = f[name]
	delete(f, name)
	return value, given
}

func (f flags) given(name string) bool {
	_, given := f.take(name)
	return given
}

func (f flags) optional(name string) *float64 {
	if value, given := f.take(name); given {
		return new(must(strconv.ParseFloat(value, 64)))
	}
	return nil
}

func (f flags) real(name string) float64 {
	if value := f.optional(name); value != nil {
		return *value
	}
	return 0
}

func (f flags) count(name string) uint32 { return uint32(f.real(name)) }

// enum reads a flag as the value of the API whose name is the prefix and the flag's word.
func (f flags) enum(name, prefix string, values map[string]int32) int32 {
	word, _ := f.take(name)
	return values[prefix+strings.ToUpper(strings.ReplaceAll(word, "-", "_"))]
}
