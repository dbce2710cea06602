package harness

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"specdeck/core/disk"
	"specdeck/core/fault"
	"specdeck/core/usage"
)

// The keys of the user's config that can be edited, beside those of PriceKey.
const (
	WithholdKey     Key = "withholdEnv" // names, with spaces or commas between them
	WorktreeRootKey Key = "worktreeRoot"
	NewModelKey     Key = "newPrice.model"

	pricesKey = "prices"
)

// Rate is a key within a model's price.
type Rate string

// Removal is no rate: any value for it takes the model's price out.
const Removal Rate = "remove"

const (
	inputRate      Rate = "input"
	outputRate     Rate = "output"
	cacheWriteRate Rate = "cacheWrite"
	cacheReadRate  Rate = "cacheRead"
)

// Rates lists the parts of a price.
func Rates() []Rate { return []Rate{inputRate, outputRate, cacheWriteRate, cacheReadRate} }

// in is empty where the price does not give this rate.
func (r Rate) in(price usage.Price) string {
	amount := []*float64{price.Input, price.Output, price.CacheWrite, price.CacheRead}[slices.Index(Rates(), r)]
	if amount == nil {
		return ""
	}
	return cmp.Or(numberText(*amount), "0")
}

// PriceKey is the key of one rate of a model. Without a model, it is that of the one which NewModelKey names.
func PriceKey(model string, rate Rate) Key {
	if model == "" {
		return Key("newPrice." + rate)
	}
	return Key(pricesKey + "." + model + "." + string(rate))
}

// Models lists the models for which there is a rate among the values.
func (v Values) Models() []string {
	var models []string
	for key, value := range v {
		rest, isPrice := strings.CutPrefix(string(key), pricesKey+".")
		if i := strings.LastIndex(rest, "."); isPrice && i > 0 && value != "" {
			models = append(models, rest[:i])
		}
	}
	slices.Sort(models)
	return slices.Compact(models)
}

// UserSheet is the user's config, opened to be edited.
type UserSheet struct {
	Snapshot
	Config UserConfig
}

// OpenUserSheet reads the optional config file in dir, which must be valid.
func OpenUserSheet(dir string) (s UserSheet, err error) {
	s.Name = filepath.Join(dir, userFile)
	if s.Text, err = s.read(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, fault.New(fault.Invalid, "in %s: %w", dir, err)
	}
	if s.Config, err = parseUser(UserConfig{Path: s.Name}, s.Text); err != nil {
		return s, err
	}
	s.Values = Values{WithholdKey: strings.Join(s.Config.WithholdEnv, " "), WorktreeRootKey: s.Config.WorktreeRoot}
	for model, price := range s.Config.Prices {
		for _, rate := range Rates() {
			s.Values[PriceKey(model, rate)] = rate.in(price)
		}
	}
	return s, nil
}

func (s UserSheet) read() (string, error) {
	return disk.ReadText(os.DirFS(filepath.Dir(s.Name)), userFile, maxUserBytes)
}

// Edit works out the config with these values. It reads the result back, and refuses one that says anything else.
func (s UserSheet) Edit(values Values) (string, []Fault) {
	var wrong faults
	want := s.Config
	want.Prices = typedPrices(values, &wrong)
	if values[WithholdKey] != s.Values[WithholdKey] {
		want.WithholdEnv = typedVariables(values[WithholdKey], &wrong)
	}
	want.WorktreeRoot = values[WorktreeRootKey]
	if want.checkWorktreeRoot(&wrong); len(wrong) > 0 {
		return "", wrong.public()
	}
	text, err := s.Text, error(nil)
	if want.WorktreeRoot != s.Config.WorktreeRoot {
		text, err = editYAML(text, string(WorktreeRootKey), func(top *yaml.Node) { writeText(top, string(WorktreeRootKey), want.WorktreeRoot) })
	}
	if err == nil && !maps.EqualFunc(want.Prices, s.Config.Prices, samePrice) {
		text, err = editYAML(text, pricesKey, func(top *yaml.Node) { writePrices(top, s.Config.Prices, want.Prices) })
	}
	if err == nil && !slices.Equal(want.WithholdEnv, s.Config.WithholdEnv) {
		text, err = WithList(text, string(WithholdKey), want.WithholdEnv)
	}
	var got UserConfig
	if err == nil {
		got, err = parseUser(UserConfig{Path: s.Name}, text)
	}
	same := maps.EqualFunc(got.Prices, want.Prices, samePrice) && slices.Equal(got.WithholdEnv, want.WithholdEnv) && reflect.DeepEqual(got.Agents, want.Agents)
	wrong.unless(err == nil && same, disturbsOthers, s.Name)
	return text, wrong.public()
}

func typedVariables(typed string, wrong *faults) []string {
	var names []string
	for name := range strings.FieldsFuncSeq(typed, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		// The text is not repeated, as it may be a key that was pasted with its name.
		plain := !strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		wrong.unless(plain, "%s takes only the names of variables, in letters, digits and _: leave out any value, $ or *", WithholdKey)
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func typedPrices(values Values, wrong *faults) usage.Prices {
	prices := usage.Prices{}
	for _, model := range values.Models() {
		if values[PriceKey(model, Removal)] == "" {
			prices[model] = typedPrice(values, model, wrong)
		}
	}
	model := values[NewModelKey]
	if model == "" && !slices.ContainsFunc(Rates(), func(r Rate) bool { return values[PriceKey("", r)] != "" }) {
		return prices
	}
	_, listed := prices[model]
	wrong.unless(model != "" && !strings.ContainsFunc(model, unicode.IsSpace), "%s needs the model's id, which has no spaces", NewModelKey)
	wrong.unless(!listed, "%s is %s, which has a price already: change that row", NewModelKey, model)
	prices[model] = typedPrice(values, "", wrong)
	return prices
}

func typedPrice(values Values, model string, wrong *faults) usage.Price {
	typed := func(rate Rate, required bool) *float64 {
		key := PriceKey(model, rate)
		amount, err := parseAmount(cmp.Or(values[key], "0"))
		switch {
		case err != nil:
			wrong.unless(false, "%s %s", key, err)
		case values[key] == "":
			wrong.unless(!required, "%s needs a price, which is 0 for a model that costs nothing", key)
			return nil
		default:
			wrong.unless(amount >= 0, "%s must not be below 0", key)
		}
		return &amount
	}
	return usage.Price{Input: typed(inputRate, true), Output: typed(outputRate, true), CacheWrite: typed(cacheWriteRate, false), CacheRead: typed(cacheReadRate, false)}
}

func samePrice(a, b usage.Price) bool { return reflect.DeepEqual(a, b) }

func writePrices(top *yaml.Node, was, want usage.Prices) {
	if len(want) == 0 {
		dropKey(top, pricesKey)
		return
	}
	all := child(top, pricesKey, yaml.Node{Kind: yaml.MappingNode})
	for model := range was {
		if _, kept := want[model]; !kept {
			dropKey(all, model)
		}
	}
	for _, model := range slices.Sorted(maps.Keys(want)) {
		before, after := was[model], want[model]
		if samePrice(before, after) {
			continue
		}
		if i := keyIndex(all, model); i >= 0 && all.Content[i+1].Kind == yaml.AliasNode {
			before = usage.Price{} // it is written out in full
		}
		price := child(all, model, yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle})
		for _, rate := range Rates() {
			if amount := rate.in(after); amount == "" && rate.in(before) != "" {
				dropKey(price, string(rate))
			} else if amount != rate.in(before) {
				node := child(price, string(rate), yaml.Node{Kind: yaml.ScalarNode})
				node.Tag, node.Value = "", amount
			}
		}
	}
}

// Swap replaces the config as disk.Swap does. It writes through a symlink, as people keep such files among their dotfiles.
func (s UserSheet) Swap(text string, before func() error) error {
	dir := filepath.Dir(s.Name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("make your settings folder: %w", err)
	}
	lock := disk.FolderLock(dir) // the servers of all workspaces share this file
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock %s: %w", dir, err)
	}
	defer lock.Close()
	if disk.ReadOnly(os.Stat(s.Name)) {
		return fmt.Errorf("%s is read-only", s.Name)
	}
	target, mode := s.Name, fs.FileMode(0o600)
	if info, err := os.Stat(target); err == nil {
		mode = info.Mode().Perm()
		if target, err = filepath.EvalSymlinks(target); err != nil {
			return fmt.Errorf("follow %s: %w", s.Name, err)
		}
	}
	return disk.Swap(s.read, s.Text, before, func() error { return disk.Replace(target, []byte(text), mode) })
}
