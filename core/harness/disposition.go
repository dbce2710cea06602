package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
)

const dispositionFile = "workbench-disposition.json"

// SetAside says why a change was deferred or cancelled in OpenSpec Workbench. It is empty for an active change.
// A record that cannot be read holds the change too, since it may say so.
func SetAside(workspace reader, changeDir string) string {
	name := path.Join(changeDir, dispositionFile)
	text, err := workspace.ReadText(name)
	if errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	if err != nil {
		return err.Error()
	}
	var record struct {
		History []struct {
			State  string `json:"state"`
			Reason string `json:"reason"`
		} `json:"history"`
	}
	if err := json.Unmarshal([]byte(text), &record); err != nil {
		return name + ": " + explain(err, text)
	}
	if n := len(record.History); n > 0 && record.History[n-1].State != "active" {
		last := record.History[n-1]
		return fmt.Sprintf("it is marked %s (%s): to take it up again, delete `%s`", last.State, last.Reason, name)
	}
	return ""
}
