package harness

import (
	"fmt"
	"slices"

	"specdeck/core/stage"
)

// editorAgent hands a stage to an editor's chat. Older files name it under dispatch.
const editorAgent = "vscode-chat"

// workbenchAgent is what OpenSpec Workbench lets an entry hold for one of its agents.
type workbenchAgent struct {
	options []Option // beside an effort
	efforts []string
}

// workbenchAgents is part of Workbench's file format. What specdeck's own agents accept is in their agent.Info.
func workbenchAgents() map[string]workbenchAgent {
	efforts := []string{"low", "medium", "high", "xhigh", "max"}
	claude := workbenchAgent{[]Option{ModelOption, CustomOption, CostOption}, efforts}
	copilot := workbenchAgent{[]Option{ModelOption, CustomOption, CreditsOption}, append([]string{"none", "minimal"}, efforts...)}
	codex := workbenchAgent{[]Option{ModelOption}, efforts}
	local := workbenchAgent{options: []Option{ModelOption}}
	return map[string]workbenchAgent{
		"claude-cli": claude, "claude-cli-acp": claude, "copilot-cli": copilot, "copilot-cli-acp": copilot,
		"codex-cli": codex, "codex-cli-acp": codex, "local-llm": local, "local-llm-acp": local,
		"gemini-cli": {}, "gemini-cli-acp": {}, "deepseek-cli-acp": {}, editorAgent: {},
	}
}

// beyondWorkbench lists what specdeck can run, but for which Workbench would reject the file.
func (h *file) beyondWorkbench() []string {
	var beyond faults
	for _, name := range stage.WithAgents() {
		entry, set := h.StepAgents[name]
		known, found := workbenchAgents()[entry.Agent]
		if set && !found {
			beyond.unless(false, "the agent of %s is %s, which Workbench does not have: to use this file there, choose another", name, entry.Agent)
			continue
		}
		for _, option := range Options() {
			value, lacks := entry.Text(option), string(option)
			takes := value == "" || slices.Contains(known.options, option)
			if option == EffortOption {
				takes, lacks = takes || slices.Contains(known.efforts, value), fmt.Sprintf("effort %q", value)
			}
			beyond.unless(takes, "in Workbench, %s takes no %s: to use this file there, remove that from %s", entry.Agent, lacks, name)
		}
	}
	if h.Supervisor != nil && h.Supervisor.Mode == "act" {
		beyond.unless(h.MaxStageAttempts == nil || *h.MaxStageAttempts > 1, `in Workbench, supervisor.mode "act" needs more than one attempt`)
	}
	return beyond
}
