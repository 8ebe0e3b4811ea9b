// Package display writes text, tables and progress for people. Whatever users' names hold, they stay plain text.
package display

import (
	"fmt"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Plain returns text as one line that is harmless in a terminal and valid in XML. Control characters, marks that
// reorder text and bytes that are not UTF-8 are spelled out as Go spells them, such as \x1b.
func Plain(text string) string {
	var plain strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&plain, `\x%02x`, text[0])
		case unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control, unicode.Noncharacter_Code_Point):
			plain.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			plain.WriteRune(r)
		}
		text = text[size:]
	}
	return plain.String()
}

// Fit returns Plain(text), with an ellipsis in place of its middle if it is wider than limit: names of files often
// differ only at their ends. The function width gives the width of a string.
func Fit[W ~int | ~float64](text string, limit W, width func(string) W) string {
	text = Plain(text)
	if width(text) <= limit {
		return text
	}
	var characters []string
	for graphemes := uniseg.NewGraphemes(text); graphemes.Next(); {
		characters = append(characters, graphemes.Str())
	}
	shortened := func(kept int) string {
		return strings.Join(characters[:kept-kept/2], "") + "…" + strings.Join(characters[len(characters)-kept/2:], "")
	}
	return shortened(sort.Search(len(characters), func(kept int) bool { return width(shortened(kept+1)) > limit }))
}
