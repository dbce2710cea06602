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

// Load returns every attempt by an agent in the last days, today included, oldest first. 0 days means all.
func Load(state *store.Store, days int) ([]store.Spend, error) {
	var since time.Time
	if days > 0 {
		year, month, day := time.Now().Date()
		since = time.Date(year, month, day+1-days, 0, 0, 0, 0, time.Local)
	}
	spends, err := state.Spends(since)
	if err != nil {
		return nil, err
	}
	imported, err := importedSpends(state)
	spends = append(spends, slices.DeleteFunc(imported, func(s store.Spend) bool { return s.At.Before(since) })...)
	slices.SortStableFunc(spends, func(a, b store.Spend) int { return a.At.Compare(b.At) })
	return spends, err
}

// Summarise groups spends that are in the order of time.
func Summarise(spends []store.Spend) Report {
	ranked := func(key func(store.Spend) string) []Group {
		groups := groupBy(spends, key)
		slices.SortStableFunc(groups, func(a, b Group) int {
			return cmp.Or(cmp.Compare(b.Usage.Cost(), a.Usage.Cost()), cmp.Compare(b.Usage.CountedTokens(), a.Usage.CountedTokens()))
		})
		return groups
	}
	return Report{
		Total:    total("total", spends),
		ByDay:    groupBy(spends, func(s store.Spend) string { return s.At.Local().Format(time.DateOnly) }),
		ByChange: ranked(func(s store.Spend) string { return s.Change }),
		ByStage:  ranked(func(s store.Spend) string { return string(s.Stage) }),
		ByAgent:  ranked(func(s store.Spend) string { return s.Agent }),
	}
}

func groupBy(spends []store.Spend, keyOf func(store.Spend) string) []Group {
	var keys []string
	members := map[string][]store.Spend{}
	for _, spend := range spends {
		key := cmp.Or(keyOf(spend), "(none)")
		if members[key] == nil {
			keys = append(keys, key)
		}
		members[key] = append(members[key], spend)
	}
	groups := make([]Group, len(keys))
	for i, key := range keys {
		groups[i] = total(key, members[key])
	}
	return groups
}

func total(key string, spends []store.Spend) Group {
	group := Group{Key: key, Attempts: len(spends)}
	parts := make([]usage.Usage, len(spends))
	for i, spend := range spends {
		if parts[i] = spend.Usage; !spend.Usage.Reported() {
			group.Unreported++
		}
	}
	group.Usage = usage.Sum(parts...)
	return group
}

// WriteCSV writes one row an attempt. A figure that was not reported is an empty cell.
func WriteCSV(w io.Writer, spends []store.Spend) error {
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
