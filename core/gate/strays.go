package gate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

var (
	meansFindings = pattern(`finding|issue|problem|concern|defect|bug|error|blocker|violation`)
	meansSettled  = pattern(`^(?:resolved|fixed|closed|addressed|previous|prior(?:[^i]|$)|exempt)|s_?(?:resolved|fixed|closed|addressed)$`)
)

// refuseStrays finds an objection that the decoder would pass over, in the value at a path of keys.
func refuseStrays(value hujson.Value, path string) error {
	var members []hujson.ObjectMember
	switch inner := value.Value.(type) {
	case *hujson.Object:
		members = inner.Members
	case *hujson.Array:
		if home := homeOf(strings.ToLower(path), inner.Elements); home != "" && !strings.EqualFold(home, path) {
			return fmt.Errorf("the report has %s under %q, and not under %q", strings.ReplaceAll(home, "_", " "), path, home)
		}
		for _, item := range inner.Elements {
			if err := refuseStrays(item, path); err != nil {
				return err
			}
		}
	}
	seen := map[string]bool{}
	for _, m := range members {
		name, _ := m.Name.Value.(hujson.Literal)
		key := strings.ToLower(name.String())
		if seen[key] {
			return fmt.Errorf("the report has %q twice", key)
		}
		if seen[key] = true; meansSettled().MatchString(key) {
			continue
		}
		if err := refuseStrays(m.Value, strings.TrimPrefix(path+"."+name.String(), ".")); err != nil {
			return err
		}
	}
	return nil
}

// homeOf gives the key under which a list of objections belongs, and nothing for any other list.
func homeOf(path string, items []hujson.Value) string {
	blocks := func(item hujson.Value) bool {
		var f Finding
		return json.Unmarshal(item.Pack(), &f) == nil && f.Blocks() && (f.Severity != "" || f.Title != "" && strings.HasSuffix(path, ".findings"))
	}
	switch {
	case len(items) > 0 && strings.Contains(path, "failed") && strings.HasSuffix(path, "tasks"):
		return "failed_tasks"
	case meansFindings().MatchString(path) && slices.ContainsFunc(items, blocks):
		return "findings"
	}
	return ""
}
