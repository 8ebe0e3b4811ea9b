package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode"
)

// Error is a fault in a file that the user named.
type Error struct {
	Path  string
	Line  int // from 1; 0 if the fault has no line
	Cause string
}

// Error names the file and line. Control characters from the file or its name never reach the terminal.
func (e *Error) Error() string {
	place := e.Path
	if place == Stdin {
		place = "standard input"
	}
	if e.Line > 0 {
		place = fmt.Sprintf("%s, line %d", place, e.Line)
	}
	return strings.Map(func(c rune) rune {
		if !unicode.IsGraphic(c) {
			return unicode.ReplacementChar
		}
		return c
	}, place+": "+e.Cause)
}

// Errorf returns an *Error.
func Errorf(path string, line int, format string, args ...any) error {
	return &Error{Path: path, Line: line, Cause: fmt.Sprintf(format, args...)}
}

// Wrap turns a failure to open, read or decode a file into an *Error. It leaves nil and an *Error as they are.
func Wrap(path string, err error) error {
	if _, done := errors.AsType[*Error](err); done || err == nil {
		return err
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Errorf(path, 0, "the file is cut short; copy or save it again")
	}
	return Errorf(path, 0, "%v", err)
}
