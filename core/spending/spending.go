// Package spending adds up what agents have used, from specdeck's own runs and from imported ones.
package spending

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"specdeck/core/calendar"
	"specdeck/core/store"
	"specdeck/core/usage"
)

// Group is the spending that shares a day, a change, a stage or an agent.
type Group struct {
	Key        string      `json:"key"`
	Attempts   int         `json:"attempts"`
	Unreported int         `json:"unreported"` // attempts whose agent reported no usage
	Usage      usage.Usage `json:"usage,omitzero"`
}

// Report is the same spending, cut four ways. Days run from oldest to newest, and the rest from most to least.
type Report struct {
	Total    Group   `json:"total"`
	ByDay    []Group `json:"byDay"`
	ByChange []Group `json:"byChange"`
	ByStage  []Group `json:"byStage"`
	ByAgent  []Group `json:"byAgent"`
}

// Summarise groups spends that are in the order of time.
func Summarise(spends []*store.Spend) Report {
	ranked := func(key func(*store.Spend) string) []Group {
		groups := groupBy(spends, key)
		slices.SortStableFunc(groups, func(a, b Group) int {
			return cmp.Or(cmp.Compare(b.Usage.Cost(), a.Usage.Cost()), cmp.Compare(b.Usage.CountedTokens(), a.Usage.CountedTokens()))
		})
		return groups
	}
	var day string
	var from, until time.Time
	dayOf := func(s *store.Spend) string {
		if s.At.Before(from) || !s.At.Before(until) {
			day, from, until = s.At.Local().Format(time.DateOnly), calendar.Midnight(s.At, 0), calendar.Midnight(s.At, 1)
		}
		return day
	}
	report := Report{
		Total:    Group{Key: "total"},
		ByDay:    groupBy(spends, dayOf),
		ByChange: ranked(func(s *store.Spend) string { return s.Change }),
		ByStage:  ranked(func(s *store.Spend) string { return string(s.Stage) }),
		ByAgent:  ranked(func(s *store.Spend) string { return s.Agent }),
	}
	if len(spends) > 0 {
		report.Total = groupBy(spends, func(*store.Spend) string { return "total" })[0]
	}
	return report
}

func groupBy(spends []*store.Spend, keyOf func(*store.Spend) string) []Group {
	groups, index := []Group{}, map[string]int{}
	var tallies []usage.Tally
	for _, spend := range spends {
		key := cmp.Or(keyOf(spend), "(none)")
		i, known := index[key]
		if !known {
			i, index[key] = len(groups), len(groups)
			groups, tallies = append(groups, Group{Key: key}), append(tallies, usage.Tally{})
		}
		if groups[i].Attempts++; !spend.Usage.Reported() {
			groups[i].Unreported++
		}
		tallies[i].Add(spend.Usage)
	}
	for i := range groups {
		groups[i].Usage = tallies[i].Sum()
	}
	return groups
}

// WriteCSV writes one row an attempt. A figure that was not reported is an empty cell.
func WriteCSV(w io.Writer, spends []*store.Spend) error {
	rows := [][]string{{
		"time", "run", "change", "stage", "agent", "input_tokens", "output_tokens", "cache_write_tokens", "cache_read_tokens", "cost_usd", "priced", "partial",
	}}
	for _, s := range spends {
		figures := make([]string, 5)
		if t := s.Usage.Tokens; t != nil {
			for i, count := range []int64{t.Input, t.Output, t.CacheWrite, t.CacheRead} {
				figures[i] = strconv.FormatInt(count, 10)
			}
		}
		if s.Usage.CostUSD != nil {
			figures[4] = strconv.FormatFloat(*s.Usage.CostUSD, 'f', 6, 64)
		}
		rows = append(rows, slices.Concat(
			[]string{s.At.UTC().Format(time.RFC3339), inert(s.RunID), inert(s.Change), inert(string(s.Stage)), inert(s.Agent)},
			figures, []string{strconv.FormatBool(s.Usage.Priced), strconv.FormatBool(s.Usage.Partial)}))
	}
	if err := csv.NewWriter(w).WriteAll(rows); err != nil {
		return fmt.Errorf("write the CSV: %w", err)
	}
	return nil
}

// inert keeps a spreadsheet from taking text for a formula, also one that splits cells at semicolons or tabs.
func inert(text string) string {
	const openers = "=+-@＝＋－＠"
	var safe strings.Builder
	startsCell := true
	for _, r := range text {
		if startsCell && strings.ContainsRune(openers, r) {
			safe.WriteByte('\'')
		}
		safe.WriteRune(r)
		startsCell = strings.ContainsRune(";,\t\r\n", r) || startsCell && (r == ' ' || r == '"')
	}
	return safe.String()
}
