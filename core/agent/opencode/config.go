package opencode

import (
	"encoding/json"

	"specdeck/core/agent"
)

// object is one level of opencode's config, with the user's own values left as they are.
type object map[string]json.RawMessage

// with sets the value at a path of keys. It fails on text that is no JSON object.
func with(text []byte, value string, path ...string) ([]byte, error) {
	if len(path) == 0 {
		return []byte(value), nil
	}
	var level object
	if len(text) > 0 {
		if err := json.Unmarshal(text, &level); err != nil {
			return nil, err
		}
	}
	if level == nil {
		level = object{}
	}
	inner, err := with(level[path[0]], value, path[1:]...)
	if err != nil {
		return nil, err
	}
	level[path[0]] = inner
	return json.Marshal(level)
}

// permissions lays the stage's rules over the user's own.
func permissions(in agent.Invocation, asking bool) []string {
	const variable = "OPENCODE_PERMISSION"
	rules := []byte(in.Getenv(variable))
	if json.Unmarshal(rules, &object{}) != nil {
		rules = nil
	}
	for tool, denied := range map[string]bool{"edit": in.Reach != agent.Everything, "bash": in.Reach == agent.ReadOnly} {
		if denied {
			rules, _ = with(rules, `"deny"`, tool)
		} else if asking {
			rules, _ = with(rules, `"ask"`, tool)
		}
	}
	return []string{variable + "=" + string(rules)}
}

// withoutTitles spares a model call that opencode would not report.
func withoutTitles(in agent.Invocation) []string {
	const variable = "OPENCODE_CONFIG_CONTENT"
	config, err := with([]byte(in.Getenv(variable)), "true", "agent", "title", "disable")
	if err != nil {
		return nil // such as JSON with comments, which is left as it is
	}
	return []string{variable + "=" + string(config)}
}
