package table

import (
	"cmp"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
)

// splitter cuts lines into cells. A line with the file's usual separator is cut there, whatever else a name in it
// holds. Any other line, such as a title, is judged alone.
type splitter struct {
	usual    byte // 0 if there is none, or if it is white space
	declared bool // usual holds for every line
}

var declaration = regexp.MustCompile(`^"?sep=([,;|])[",;]*$`)

// declare takes Excel's "sep=;" line.
func (s *splitter) declare(text string) bool {
	match := declaration.FindStringSubmatch(text)
	if match != nil {
		s.usual, s.declared = match[1][0], true
	}
	return match != nil
}

// learn takes the separator of most rows, and cuts the others again.
func (s *splitter) learn(rows []Row) {
	votes := map[byte]int{}
	for _, row := range rows {
		if votes[row.separator]++; 2*votes[row.separator] > len(rows) && row.IsDelimited() {
			s.usual = row.separator
		}
	}
	for i, row := range rows {
		if s.usual != 0 && row.separator != s.usual {
			if cells, separator := s.split(nil, row.Text); len(cells) > 0 {
				rows[i].Cells, rows[i].separator = cells, separator
			}
		}
	}
}

var quoted = regexp.MustCompile(`"[^"]*"`)

// split appends the cells of a line, and says what parts them.
func (s *splitter) split(cells []string, text string) ([]string, byte) {
	separator := cmp.Or(s.usual, ' ')
	if cells, ok := splitPlain(cells, text, separator); ok {
		return withoutEmptyEnd(cells), separator
	}
	text = trim(text)
	hasQuotes := strings.Contains(text, `"`)
	if !s.declared && (s.usual == 0 || strings.IndexByte(text, s.usual) < 0) {
		bare := text
		if hasQuotes {
			bare = quoted.ReplaceAllString(text, "q")
		}
		separator = separatorOf(bare)
	}
	parts := strings.SplitSeq(text, string(separator))
	switch {
	case hasQuotes:
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = rune(separator), true, true
		if record, err := reader.Read(); err == nil {
			parts = slices.Values(record)
		}
	case separator == ' ':
		parts = strings.FieldsSeq(text)
	}
	for part := range parts {
		if part = strings.TrimSpace(part); part != "" || separator > ' ' {
			cells = append(cells, part)
		}
	}
	return withoutEmptyEnd(cells), separator
}

// plain marks the bytes of numbers and bare words.
var plain = func() (marks [256]bool) {
	for c := range byte(128) {
		marks[c] = c-'0' < 10 || c == '-' || c == '.' || c == '+' || c|0x20-'a' < 26
	}
	return marks
}()

// splitPlain is the short way through a line with nothing but plain bytes and the separator, as in any large file.
func splitPlain(cells []string, text string, separator byte) ([]string, bool) {
	start := 0
	for i := range len(text) {
		if c := text[i]; !plain[c] {
			if c != separator {
				return nil, false
			}
			if i > start || separator > ' ' {
				cells = append(cells, text[start:i])
			}
			start = i + 1
		}
	}
	return append(cells, text[start:]), start > 0 || separator == ' '
}

func withoutEmptyEnd(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// trim drops a closing remark and closing separators.
func trim(text string) string {
	text = strings.TrimPrefix(text, "\ufeff") // files that were joined keep their marks
	return strings.TrimSpace(strings.TrimRight(withoutRemark(text), " \t,;\x1a"))
}

func withoutRemark(text string) string {
	for _, opening := range []string{" # ", "\t# "} {
		if at := strings.Index(text, opening); at >= 0 && !strings.Contains(text[at:], `"`) {
			text = text[:at]
		}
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
