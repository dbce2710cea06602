package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"specdeck/core/phrase"
)

const maxCell = 200

// printf prints text that may come from a file or an agent, without its power over a terminal.
func (c *cli) printf(format string, args ...any) {
	fmt.Fprint(c.out, phrase.Plain(fmt.Sprintf(format, args...)))
}

// result prints value as JSON if that was asked for, and otherwise calls text.
func (c *cli) result(value any, text func()) error {
	if !c.json {
		text()
		return nil
	}
	encoder := json.NewEncoder(c.out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// verdict is result for a check, and gives exit 1 if it did not pass.
func (c *cli) verdict(passed bool, value any, text func()) error {
	if err := c.result(value, text); err != nil || passed {
		return err
	}
	return errDidNotPass
}

// done prints what an act came to.
func (c *cli) done(reply string, err error) error {
	if err != nil {
		return err
	}
	return c.result(struct {
		Reply string `json:"reply"`
	}{reply}, func() { c.printf("%s\n", reply) })
}

// jsonLine prints one item of a stream.
func (c *cli) jsonLine(value any) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// table prints rows in aligned columns, one line each.
func (c *cli) table(rows [][]string) {
	w := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = phrase.Line(cell, maxCell)
		}
		fmt.Fprintln(w, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	_ = w.Flush()
}

func ago(t time.Time) string { return phrase.Span(time.Since(t)) + " ago" }

// tableOr prints rows under their headings, or says what to do when there are none.
func (c *cli) tableOr(rows [][]string, empty string, headings ...string) {
	if len(rows) == 0 {
		c.printf("%s\n", empty)
		return
	}
	c.table(append([][]string{headings}, rows...))
}

func (c *cli) warn(text string) {
	if text != "" {
		fmt.Fprintln(c.errOut, "specdeck:", phrase.Plain(text))
	}
}
