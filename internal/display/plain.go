// Package display writes text, tables and progress for people. Whatever users' names hold, they stay plain text.
package display

import (
	"fmt"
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

// Fit returns Plain(text), cut short with an ellipsis if it is wider than limit. The function width gives the width
// of a string, which must not shrink as the string grows.
func Fit[W ~int | ~float64](text string, limit W, width func(string) W) string {
	text = Plain(text)
	if width(text) <= limit {
		return text
	}
	kept := ""
	for characters := uniseg.NewGraphemes(text); characters.Next() && width(kept+characters.Str()+"…") <= limit; {
		kept += characters.Str()
	}
	return kept + "…"
}
