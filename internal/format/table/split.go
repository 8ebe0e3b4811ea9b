package table

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
)

// splitPlain is the short way through a line of unquoted words and numbers between spaces, as in a large graph. It
// reports false if the line needs split.
func splitPlain(cells []string, text string) ([]string, bool) {
	start := 0
	for i := 0; i < len(text) && len(cells) <= maxCells; i++ {
		switch c := text[i]; {
		case c-'0' < 10, c == '-', c == '.', c == '+', c|0x20-'a' < 26:
		case c == ' ':
			if i > start {
				cells = append(cells, text[start:i])
			}
			start = i + 1
		default:
			return cells, false
		}
	}
	if start < len(text) {
		cells = append(cells, text[start:])
	}
	return cells, true
}

var quoted = regexp.MustCompile(`"[^"]*"`)

// split cuts any line into cells, and says at what. It stops soon after maxCells.
func split(cells []string, text string) ([]string, byte) {
	text = trim(text)
	bare := text
	if strings.Contains(text, `"`) {
		bare = quoted.ReplaceAllString(text, "q")
	}
	separator := separatorOf(bare)
	keepsEmpty := separator == ',' || separator == ';'
	parts := strings.SplitSeq(text, string(separator))
	switch {
	case bare != text && strings.Count(text, string(separator)) <= maxCells:
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = rune(separator), true, true
		if record, err := reader.Read(); err == nil {
			parts = slices.Values(record)
		}
	case separator == ' ':
		parts = strings.FieldsSeq(text)
	}
	for part := range parts {
		if part = strings.TrimSpace(part); part != "" || keepsEmpty {
			if cells = append(cells, part); len(cells) > maxCells {
				return cells, separator
			}
		}
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells, separator
}

// trim drops a closing "# comment", closing separators, and the brackets around a row that Python printed.
func trim(text string) string {
	text = strings.TrimPrefix(text, "\ufeff") // files that were joined keep their marks
	for _, opening := range []string{" # ", "\t# "} {
		if at := strings.Index(text, opening); at >= 0 && !strings.Contains(text[at:], `"`) {
			text = text[:at]
		}
	}
	text = strings.TrimSpace(strings.TrimRight(text, " \t,;\x1a"))
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		text = strings.Trim(text, "[] ")
	}
	return text
}

func separatorOf(text string) byte {
	switch {
	case strings.Contains(text, ";"):
		return ';'
	case strings.Contains(text, "\t") && !strings.Contains(text, ",\t") && !strings.Contains(text, "\t,"):
		for field := range strings.FieldsSeq(text) {
			if !IsValue(field) {
				return '\t'
			}
		}
	case strings.Contains(text, ",") && !hasDecimalCommas(text):
		return ','
	}
	return ' '
}

// hasDecimalCommas tells "0,4 0,75" from "0,4,0,75" and "0, 4".
func hasDecimalCommas(text string) bool {
	fields := 0
	for field := range strings.FieldsSeq(text) {
		if whole, part, found := strings.Cut(field, ","); found &&
			(!IsValue(whole) || part == "" || part[0]-'0' > 9 || strings.Contains(part, ",")) {
			return false
		}
		fields++
	}
	return fields > 1
}
