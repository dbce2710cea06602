// Package deepseek starts the DeepSeek Harness through ACP. Its package would not install, so this has never been run.
package deepseek

import (
	"specdeck/core/agent"
	"specdeck/core/agent/acp"
)

const id = "deepseek-cli" + acp.Suffix

// ACP is the `dsh` binary on the user's PATH.
func ACP() acp.Agent {
	a := acp.Own(id, "DeepSeek Harness", func(agent.Invocation) ([]string, error) {
		program, err := agent.LocatePackage(id, "dsh", "@deepseek-ai/dsh")
		return []string{program, "--profile", "acp"}, err
	})
	a.Declares.Caveat, a.Declares.KeyVariables = "never run by specdeck's tests", []string{"DEEPSEEK_API_KEY"}
	return a
}
