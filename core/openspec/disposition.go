package openspec

import (
	"encoding/json"
	"fmt"
	"slices"
)

const dispositionFile = "workbench-disposition.json"

// SetAside says why a change was deferred or cancelled in OpenSpec Workbench. It is empty for an active change.
// A record that cannot be read holds the change too, since it may say so.
func (r Root) SetAside(changeDir string) string {
	return setAside(changeDir+"/"+dispositionFile, r.ReadText)
}

func (p *planner) refuseSetAside() {
	name := p.c.Dir + "/" + dispositionFile
	if !slices.Contains(p.c.tree.files, name) && !slices.Contains(p.c.tree.unusable, name) {
		return
	}
	if why := setAside(name, p.w.readText); why != "" {
		p.refuse(CodeSetAside, p.c.Dir, 0, "%s", why)
	}
}

func setAside(name string, read func(name string) (string, error)) string {
	text, err := read(name)
	if absent(err) {
		return ""
	}
	var record struct {
		History []struct {
			State  string `json:"state"`
			Reason string `json:"reason"`
		} `json:"history"`
	}
	if err == nil {
		err = json.Unmarshal([]byte(text), &record)
	}
	if err != nil {
		return fmt.Sprintf("`%s` may set it aside, and cannot be read (%v): mend or delete it", name, cause(err))
	}
	if n := len(record.History); n > 0 && record.History[n-1].State != "active" {
		last := record.History[n-1]
		return fmt.Sprintf("it is marked %s (%s): to take it up again, delete `%s`", last.State, last.Reason, name)
	}
	return ""
}
