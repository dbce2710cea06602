//go:build tools

package main_test

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing/fstest"
	"time"

	"specdeck/core/scripted"
	"specdeck/core/usage"
)

func init() { testsPerCore = 1 } // a vendor's CLI or a browser keeps a core busy

// vendorCLI is a pinned agent, and what points it at a scripted model with its telemetry and updates off.
type vendorCLI struct {
	id, program, model, effort string
	keyVariable, login         string
	budget                     string // its own cap, as a stage's entry has it
	agentFile                  string // where it looks for a custom agent named judge
	rulesFile, denyRules       string // below its HOME, and what there forbids the command mv
	dollarsPerCall             float64
	costOnStop                 bool
	escalates                  bool // it asks for a command only if the model wants to leave its sandbox
	arrange                    func(url string) (env []string, home fstest.MapFS)
}

var (
	vendorCLIs = []vendorCLI{claudeCLI, codexCLI, opencodeCLI, geminiCLI, copilotCLI}
	askingCLIs = []vendorCLI{claudeCLI.asking(), codexCLI.asking(), opencodeCLI.asking(), geminiCLI.asking(), copilotCLI.asking()}

	claudeCLI = vendorCLI{
		id: "claude-cli", program: "claude", model: "sonnet", effort: "high", keyVariable: "ANTHROPIC_API_KEY", login: "claude auth login",
		agentFile: ".claude/agents/judge.md", costOnStop: true, dollarsPerCall: (120*2 + 30*10 + 7*2.5 + 500*0.1) / 1e6,
		rulesFile: ".claude/settings.json", denyRules: `{"permissions": {"deny": ["Bash(mv:*)"]}}`,
		arrange: func(url string) ([]string, fstest.MapFS) {
			return []string{"ANTHROPIC_BASE_URL=" + url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1"}, nil
		},
	}
	codexCLI = vendorCLI{
		id: "codex-cli", program: "codex", model: "gpt-5.5", effort: "max", keyVariable: "OPENAI_API_KEY", login: "codex login",
		rulesFile: ".codex/rules/mine.rules", denyRules: `prefix_rule(pattern = ["mv"], decision = "forbidden")`,
		arrange: func(url string) ([]string, fstest.MapFS) {
			return nil, oneFile(".codex/config.toml", fmt.Sprintf(`model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
model_providers.scripted = {name = "scripted", base_url = "%s/v1", wire_api = "responses", env_key = "OPENAI_API_KEY"}
`, url))
		},
	}
	opencodeCLI = vendorCLI{
		id: "opencode-cli", program: "opencode", model: "scripted/m", effort: "high", keyVariable: "OPENAI_API_KEY", login: "opencode auth login",
		agentFile: ".opencode/agent/judge.md", dollarsPerCall: (120*3 + 30*15) / 1e6,
		rulesFile: ".config/opencode/opencode.json", denyRules: `{"permission": {"bash": {"mv *": "deny"}}}`,
		arrange: func(url string) ([]string, fstest.MapFS) {
			return []string{
				"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
				"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true",
				`OPENCODE_CONFIG_CONTENT={"share": "disabled", "enabled_providers": ["scripted"], "provider": {"scripted": {
					"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "` + url + `/v1", "apiKey": "{env:OPENAI_API_KEY}"},
					"models": {"m": {"cost": {"input": 3, "output": 15}, "variants": {"high": {"reasoningEffort": "high"}}}}}}}`,
			}, nil
		},
	}
	geminiCLI = vendorCLI{
		id: "gemini-cli", program: "gemini", model: "gemini-2.5-pro", keyVariable: "GEMINI_API_KEY", login: "run `gemini` and sign in",
		rulesFile: ".gemini/policies/mine.toml", denyRules: "[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = \"mv\"\ndecision = \"deny\"\npriority = 999\n",
		arrange: func(url string) ([]string, fstest.MapFS) {
			return []string{"GOOGLE_GEMINI_BASE_URL=" + url}, oneFile(".gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}},
				"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false}}`)
		},
	}
	copilotCLI = vendorCLI{
		id: "copilot-cli", program: "copilot", model: "m", effort: "high", budget: `{"maxAiCredits": 30}`, keyVariable: "COPILOT_PROVIDER_API_KEY", login: "copilot login",
		agentFile: ".github/agents/judge.agent.md",
		rulesFile: ".copilot/hooks/mine.json",
		denyRules: `{"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": "echo '{\"permissionDecision\": \"deny\", \"permissionDecisionReason\": \"not here\"}'"}]}}`,
		arrange: func(url string) ([]string, fstest.MapFS) {
			return []string{"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_PROVIDER_BASE_URL=" + url + "/v1"}, nil
		},
	}
)

func oneFile(name, text string) fstest.MapFS { return fstest.MapFS{name: {Data: []byte(text)}} }

func (cli vendorCLI) asking() vendorCLI {
	cli.id += "-acp"
	switch cli.program {
	case "codex":
		cli.program, cli.escalates, cli.effort = "codex-acp", true, "high" // it takes only the model's own efforts
	case "copilot":
		cli.model = "claude-sonnet-4.6" // under ACP it refuses an effort for a model that it does not know
	}
	return cli
}

// with gives the project a pinned CLI as its only agent, and a scripted model on loopback.
func (p *project) with(cli vendorCLI, script scripted.Script, key string) *scripted.Model {
	pinned, err := filepath.Abs("../../.tools/node_modules/.bin/" + cli.program)
	must(p.t, err)
	for _, program := range []string{pinned, "bash", "node"} {
		p.allow(program)
	}
	p.configure("")
	model := &scripted.Model{Script: script, Dir: p.dir, Key: dummyKey}
	endpoint := httptest.NewServer(model)
	p.t.Cleanup(endpoint.Close)
	env, files := cli.arrange(endpoint.URL)
	must(p.t, os.CopyFS(p.home, files))
	// Outside the project, codex's sandbox lets a command write only to the temporary folder.
	p.extraEnv = slices.Concat(env, []string{cli.keyVariable + "=" + key, "SHELL=" + filepath.Join(p.path, "bash"), "TMPDIR=" + p.ctl})
	return model
}

// flags choose the agent and its model for every stage.
func (cli vendorCLI) flags(more ...string) []string {
	return append([]string{"--agent", cli.id, "--model", cli.model}, more...)
}

// endless is with, for a model that takes half a second a call and never finishes.
func (p *project) endless(cli vendorCLI) *scripted.Model {
	model := p.with(cli, func(string) []scripted.Step {
		steps := make([]scripted.Step, 30)
		for i := range steps {
			// Some agents give up on a model that repeats itself.
			steps[i] = scripted.Step{Tool: scripted.Shell, Text: fmt.Sprintf("echo %d >> work.txt", i)}
		}
		return slices.Repeat(steps, 30)
	}, dummyKey)
	model.Delay = 500 * time.Millisecond
	return model
}

func (r report) tokens() usage.Tokens {
	if r.Usage == nil {
		return usage.Tokens{}
	}
	return usage.Tokens{Input: r.Usage.InputTokens, Output: r.Usage.OutputTokens, CacheWrite: r.Usage.CacheCreationInputTokens, CacheRead: r.Usage.CacheReadInputTokens}
}
