package table

import (
	"regexp"
	"strings"
)

const maxCellLines = 64

// records gives the text of each row: a line, several lines if a quoted cell has line ends in it, or a list in brackets.
type records struct {
	*Lines
	depth int    // of brackets
	rest  string // of the current line, inside brackets
}

var (
	openQuote = regexp.MustCompile(`(^|[,;\t])"[^"]*(""[^"]*)*$`)
	listStart = regexp.MustCompile(`^\s*((np\.)?(array|matrix|tensor)\()?\[[\[\s]*($|[-+.\d]|True|False|true|false|nan|inf)`)
	listEnd   = regexp.MustCompile(`^(,\s*(dtype|shape)=.*|[),;\s]*)$`)
)

func (r *records) nextRecord() (string, bool) {
	if r.depth > 0 {
		return r.nextList()
	}
	text, ok := r.Next()
	switch {
	case strings.Contains(text, "[") && listStart.MatchString(text):
		r.rest = withoutRemark(strings.TrimLeftFunc(text, func(c rune) bool { return c != '[' }))
		return r.nextList()
	case strings.Count(text, `"`)%2 == 1 && !isComment(strings.TrimSpace(text)) && openQuote.MatchString(text):
		return r.closeQuote(text)
	}
	return text, ok
}

func (r *records) closeQuote(text string) (string, bool) {
	first := r.Count
	for strings.Count(text, `"`)%2 == 1 {
		more, ok := r.Next()
		if !ok || r.Count-first > maxCellLines || len(text) > maxLineBytes {
			r.Count = first
			r.fail("a quote is not closed; close it or remove it")
			return "", false
		}
		text += " " + more
	}
	return text, true
}

// nextList returns an innermost list of what Python or JSON printed. NumPy wraps a list over lines near column 75, so
// a much shorter line of numbers in single brackets is a row of its own, as in MATLAB.
func (r *records) nextList() (string, bool) {
	const wrapped = 48
	var row strings.Builder
	for row.Len() <= maxLineBytes {
		at := strings.IndexAny(r.rest, "[]")
		if at < 0 {
			last := strings.TrimSpace(r.rest)
			row.WriteString(last + " ")
			line, ok := r.Next()
			if r.rest = withoutRemark(line); !ok {
				break
			}
			if r.depth == 1 && last != "" && !strings.HasSuffix(last, ",") && (len(last) < wrapped || strings.HasSuffix(last, ";")) {
				return row.String(), true
			}
			continue
		}
		row.WriteString(r.rest[:at])
		opens := r.rest[at] == '['
		if r.rest = r.rest[at+1:]; opens {
			r.depth++
		} else {
			r.depth--
		}
		switch {
		case r.depth > 2:
			r.fail("the brackets are three deep; reshape the array to rows, or save it with numpy.save")
		case strings.Contains(row.String(), "..."):
			r.fail("values were left out (...) when the array was printed; save it with numpy.save")
		case opens && strings.Trim(row.String(), ", \t") != "", r.depth == 0 && !listEnd.MatchString(r.rest):
			r.fail("there is text outside the brackets of the rows; remove it")
		case opens:
			row.Reset()
			continue
		}
		return row.String(), r.err == nil
	}
	r.fail("a bracket is not closed; copy or save the file again")
	return "", false
}
