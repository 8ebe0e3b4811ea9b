package display

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"
)

// CSV writes each row as it comes, so that a study that is cut short leaves what it has found.
type CSV struct {
	writer *csv.Writer
	record []string
}

// NewCSV writes the row of headings. For very many rows give it a bufio.Writer, which it leaves to the caller to flush.
func NewCSV(w io.Writer, columns ...string) (*CSV, error) {
	// Unwrapped, a bufio.Writer would be adopted by the csv package, and flushed with each row.
	c := &CSV{writer: csv.NewWriter(struct{ io.Writer }{w})}
	headings := make([]any, len(columns))
	for i, column := range columns {
		headings[i] = column
	}
	return c, c.Add(headings...)
}

// Add writes a row. Numbers read back exactly, and nil and NaN are empty. Text is made Plain, and gets a leading
// apostrophe where a spreadsheet would take it for a formula.
func (c *CSV) Add(cells ...any) error {
	c.record = c.record[:0]
	for _, cell := range cells {
		text, numeric := format(cell, exact)
		if !numeric {
			text = inert(text)
		}
		c.record = append(c.record, text)
	}
	if err := c.writer.Write(c.record); err != nil {
		return err
	}
	c.writer.Flush()
	return c.writer.Error()
}

// inert guards each part between semicolons, since a spreadsheet in much of Europe splits the line there.
func inert(text string) string {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return text
	}
	parts := strings.Split(text, ";")
	for i, part := range parts {
		first, _ := utf8.DecodeRuneInString(strings.TrimLeft(part, ` "`))
		if strings.ContainsRune("=+-@＝＋－＠", first) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
