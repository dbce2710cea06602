package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"modernc.org/sqlite"
)

// errNoChange tells an audited write that its act found nothing to do, so that nothing is recorded.
var errNoChange = errors.New("nothing to change")

func mustChange(result sql.Result, err error) error {
	if err != nil {
		return err
	}
	if changed, err := result.RowsAffected(); err != nil || changed > 0 {
		return err
	}
	return errNoChange
}

// collect reads every row of a query into the fields that columns points at.
func collect[T any](db *sql.DB, columns func(*T) []any, query string, args ...any) (all []T, err error) {
	err = each(db, columns, func(item T) { all = append(all, item) }, query, args...)
	return all, err
}

func each[T any](db *sql.DB, columns func(*T) []any, visit func(T), query string, args ...any) error {
	rows, err := db.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	var item, blank T
	for fields := columns(&item); rows.Next(); item = blank {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		visit(item)
	}
	return rows.Err()
}

// Page selects part of a list that runs from newest to oldest.
type Page struct {
	Before int64 // only rows with a lower Seq; 0 for the newest
	Limit  int   // 0 for all
}

// conditions builds a WHERE clause in which every value is a parameter.
type conditions struct {
	clauses []string
	args    []any
}

func (c *conditions) add(clause string, args ...any) {
	c.clauses, c.args = append(c.clauses, clause), append(c.args, args...)
}

func (c *conditions) equal(column, value string) {
	if value != "" {
		c.add(column+" = ?", value)
	}
}

// longestPattern stays well below what SQLite takes for LIKE.
const longestPattern = 1000

// contains matches each word of text anywhere in the columns, in any letter case.
func (c *conditions) contains(text string, columns ...string) {
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		if strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII || r == 0 }) || len(word) > longestPattern {
			c.add("instr(unicode_lower("+strings.Join(columns, " || ' ' || ")+"), ?) > 0", word)
			continue
		}
		// LIKE folds only ASCII, but spares a call into Go for every row.
		pattern := "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(word) + "%"
		c.add("("+strings.Join(columns, " LIKE ? ESCAPE '!' OR ")+" LIKE ? ESCAPE '!')", slices.Repeat([]any{pattern}, len(columns))...)
	}
}

func (c *conditions) newestFirst(page Page) string {
	if page.Before > 0 {
		c.add("seq < ?", page.Before)
	}
	query := " WHERE " + strings.Join(append(c.clauses, "TRUE"), " AND ") + " ORDER BY seq DESC"
	if page.Limit > 0 {
		query += fmt.Sprintf(" LIMIT %d", page.Limit)
	}
	return query
}

// SQLite's own lower() knows only ASCII.
func init() {
	sqlite.MustRegisterDeterministicScalarFunction("unicode_lower", 1,
		func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			text, _ := args[0].(string)
			return strings.ToLower(text), nil
		})
}

// millis stores a time as milliseconds, and the zero time as 0.
type millis struct{ *time.Time }

func (m millis) Value() (driver.Value, error) {
	if m.IsZero() {
		return int64(0), nil
	}
	return m.UnixMilli(), nil
}

func (m millis) Scan(value any) error {
	ms, ok := value.(int64)
	if !ok {
		return fmt.Errorf("%v is not a time", value)
	}
	if ms != 0 {
		*m.Time = time.UnixMilli(ms).UTC()
	}
	return nil
}

// asJSON stores the struct that it points at in one column.
type asJSON struct{ target any }

func (j asJSON) Value() (driver.Value, error) {
	data, err := json.Marshal(j.target)
	return string(data), err
}

func (j asJSON) Scan(value any) error {
	text, _ := value.(string)
	return json.Unmarshal([]byte(text), j.target)
}
