package settings

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"specdeck/core/agent"
	"specdeck/core/agent/registry"
	"specdeck/core/disk"
	"specdeck/core/harness"
)

const (
	homePrefix     = "~/"
	maxCustomBytes = 1 << 20
)

// Detection says whether an agent's program is on this machine. It cannot say whether the agent is logged in.
type Detection struct {
	agent.Info
	Command []string
	Missing error // with the remedy
}

// detect looks afresh each time, and starts nothing.
func detect(agents registry.Registry) []Detection {
	var all []Detection
	for _, a := range agents.All() {
		command, err := a.Command(agent.Invocation{})
		all = append(all, Detection{Info: a.Info(), Command: command, Missing: err})
	}
	return all
}

// CustomAgent is a definition that an agent's CLI can be told to use.
type CustomAgent struct{ Name, File string }

// findCustomAgents follows the globs of agent.Info. Of two with one name, the earlier glob's counts.
func findCustomAgents(globs []string, project string) []CustomAgent {
	var found []CustomAgent
	search := func(files fs.FS, prefix, glob string) {
		matches, _ := fs.Glob(files, glob)
		for _, file := range matches {
			name := customName(files, file)
			if harness.IsName(name) && !slices.ContainsFunc(found, func(c CustomAgent) bool { return c.Name == name }) {
				found = append(found, CustomAgent{Name: name, File: prefix + file})
			}
		}
	}
	for _, glob := range globs {
		if rest, personal := strings.CutPrefix(glob, homePrefix); personal {
			if home, err := os.UserHomeDir(); err == nil {
				search(os.DirFS(home), homePrefix, rest)
			}
		} else if root, err := os.OpenRoot(project); err == nil { // no link in a repository may lead out of it
			search(root.FS(), "", glob)
			_ = root.Close()
		}
	}
	return found
}

// customName is the name in a file's front matter if a flag can carry that, and else the file's own.
// It is empty for a file that cannot be read.
func customName(files fs.FS, file string) string {
	text, err := disk.ReadText(files, file, maxCustomBytes)
	if err != nil {
		return ""
	}
	var front struct {
		Name string `yaml:"name"`
	}
	if rest, opens := strings.CutPrefix(text, "---"); opens {
		matter, _, _ := strings.Cut(rest, "\n---")
		if yaml.Unmarshal([]byte(matter), &front) == nil && harness.IsName(front.Name) {
			return front.Name
		}
	}
	return strings.TrimSuffix(strings.TrimSuffix(path.Base(file), path.Ext(file)), ".agent")
}
