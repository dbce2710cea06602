package main_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	globalPage = "/settings"
	changePage = "/settings?change=greet"
	userPage   = "/settings/user"

	invalid = http.StatusUnprocessableEntity
)

// standIn puts a shell script on the PATH under the name of an agent's program.
func (p *project) standIn(program, script string) {
	must(p.t, os.WriteFile(filepath.Join(p.path, program), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
}

func TestSavedSettingsReachTheNextRun(t *testing.T) {
	p := newProject(t)
	p.standIn("claude", "exit 1")
	s := p.serve()
	contains(t, s.get(http.StatusOK, "/changes/greet"), `href="`+changePage)
	contains(t, s.get(http.StatusOK, "/changes/greet/start"), `href="`+changePage)

	s.form(globalPage, "settings").save(http.StatusOK)
	equal(t, "a save without an edit makes a file", p.exists(globalSet), false)
	saved := s.form(globalPage, "settings").fill(
		"stepAgents.apply.model", " opus ", "stepAgents.apply.effort", "high", "stepAgents.apply.customAgent", "careful",
		"stepAgents.apply.budget.maxCostUsd", "2.50", "stepAgents.verify.agent", "script",
		"autonomyLevel", "semi-autonomous", "checkpoints.requireConfirmationBetweenSteps", "true", "maxStageAttempts", "2", "skipStages", `["review"]`,
		"timeout.maxRunSeconds", "600", "timeout.maxStageSeconds", "300",
		"budget.maxCostUsd", "9", "budget.maxStageCostUsd", "4", "budget.maxTokens", "5000", "budget.maxStageTokens", "1000",
	).save(http.StatusOK)
	contains(t, saved.text, "Saved", "The agent of verify is script, which Workbench does not have")
	equal(t, "the file", strings.Join(strings.Fields(p.read(globalSet)), ""), `{"autonomyLevel":"semi-autonomous",`+
		`"checkpoints":{"requireConfirmationBetweenSteps":true},"maxStageAttempts":2,"skipStages":["review"],`+
		`"timeout":{"maxRunSeconds":600,"maxStageSeconds":300},"budget":{"maxCostUsd":9,"maxStageCostUsd":4,"maxTokens":5000,"maxStageTokens":1000},`+
		`"stepAgents":{"apply":{"agent":"claude-cli","model":"opus","effort":"high","customAgent":"careful","budget":{"maxCostUsd":2.5}},"verify":"script"}}`)
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "--model opus --effort high --agent careful --max-budget-usd 2.5")

	s.form(changePage, "settings").fill("stepAgents.apply.agent", "script", "autonomyLevel", "autonomous").save(http.StatusOK)
	equal(t, "stages", stagesOf(decodeAll[event](t, p.expect(0, "run", "greet", "--json"))), "apply verify archive")
	entries := p.audit("settings-changed")
	equal(t, "audited saves", len(entries), 2)
	contains(t, p.expect(0, "audit", "--change", "greet"), "first user", "autonomyLevel: not set → autonomous")
	p.expect(0, "audit", "--verify")
	contains(t, s.get(http.StatusNotFound, changePage), "it was archived")
}

func TestAChangeShowsWhatItInheritsAndTakesAGroupOverWhole(t *testing.T) {
	p := newProject(t)
	p.write(globalSet, `{"stepAgents": {"apply": {"agent": "claude-cli", "model": "opus"}}, "maxStageAttempts": 5, "hints": {},
		"budget": {"maxCostUsd": 5, "maxTokens": 900, "maxContextShare": 0.5}, "timeout": {"maxRunSeconds": 60}}`)
	f := p.serve().form(changePage, "settings")
	equal(t, "model", f.hints["stepAgents.apply.model"], "opus (inherited)")
	equal(t, "attempts", f.hints["maxStageAttempts"], "5 (inherited)")
	contains(t, f.offers("stepAgents.apply.agent"), "claude-cli (inherited)")
	contains(t, f.offers("stepAgents.verify.agent"), "script (default)")
	contains(t, f.text, "Inherited from "+globalSet, "hints in "+globalSet, "budget.maxContextShare in "+globalSet)

	f = f.fill("stepAgents.apply.agent", "codex-cli").check()
	equal(t, "another agent's model", f.hints["stepAgents.apply.model"], "Not set")
	equal(t, "a check writes", p.exists(changeSet), false)

	f = f.fill("stepAgents.apply.agent", "", "budget.maxCostUsd", "8", "timeout.maxRunSeconds", "").save(http.StatusOK)
	equal(t, "the file", p.read(changeSet), "{\n  \"timeout\": {},\n  \"budget\": {\n    \"maxCostUsd\": 8,\n    \"maxTokens\": 900,\n    \"maxContextShare\": 0.5\n  }\n}\n")
	contains(t, f.text, "In place of the global 5.", "In place of the global 60.")

	f = f.fill("budget", "inherit", "timeout", "inherit").check().save(http.StatusOK)
	equal(t, "the file", p.read(changeSet), "{}\n")
	equal(t, "the ceiling", f.values.Get("budget.maxCostUsd"), "5")
}

func TestTheFormOffersOnlyWhatTheAgentAccepts(t *testing.T) {
	p := newProject(t)
	p.write(globalSet, `{"stepAgents": {"apply": {"agent": "claude-cli", "model": "opus", "effort": "max", "customAgent": "careful"}}}`)
	s := p.serve()
	f := s.form(globalPage, "settings")
	equal(t, "claude", f.optionsOf("apply"), "agent budget.maxCostUsd customAgent effort model")
	equal(t, "its efforts", f.offers("stepAgents.apply.effort"), "Not set, low, medium, high, xhigh, max")
	equal(t, "a text command", f.optionsOf("verify"), "agent")

	refused := f.fill("stepAgents.apply.agent", "gemini-cli").save(invalid)
	contains(t, refused.text, "gemini-cli takes no effort", "gemini-cli takes no customAgent")
	equal(t, "the effort is still there to clear", refused.values.Get("stepAgents.apply.effort"), "max")
	f = refused.check()
	equal(t, "gemini", f.optionsOf("apply"), "agent model")
	contains(t, f.text, "Workbench would reject this file", "gemini-cli takes no model")

	f = f.fill("stepAgents.apply.model", "").save(http.StatusOK)
	equal(t, "the file", p.read(globalSet), `{"stepAgents": {"apply": {"agent": "gemini-cli"}}}`)
	lacks(t, f.text, "Workbench")
	contains(t, f.fill("stepAgents.apply.agent", "nobody").save(invalid).text, `there is no agent "nobody"`)
}

func TestAnEntryForAnotherMachineIsShownAndKept(t *testing.T) {
	const entries = `"stepAgents": {"apply": {"agent": "elsewhere", "model": "m"}, "review": {"agent": "copilot-cli", "budget": {"maxAiCredits": 30}}}`
	p := newProject(t)
	p.write(globalSet, "{"+entries+"}")
	f := p.serve().form(globalPage, "settings")
	contains(t, f.offers("stepAgents.apply.agent"), "elsewhere (no such agent here)")
	contains(t, f.text, "A start would be refused")
	f = f.fill("maxStageAttempts", "2").save(http.StatusOK)
	equal(t, "the file", p.read(globalSet), "{"+entries+`, "maxStageAttempts": 2}`)

	f.fill("stepAgents.apply.agent", "", "stepAgents.review.agent", "").save(http.StatusOK)
	equal(t, "the file", p.read(globalSet), `{"maxStageAttempts": 2}`)
}

func TestAgentsAreDetectedAfreshAndCustomOnesFound(t *testing.T) {
	p := newProject(t)
	p.write(".claude/agents/rev.md", "---\r\nname: reviewer\r\n---\r\nReview.\r\n")
	p.write(".github/agents/docs.agent.md", "---\nname: Writer of docs\n---\n")
	writeFile(t, filepath.Join(p.home, ".claude/agents/careful.md"), "Take care.\n")
	writeFile(t, filepath.Join(p.ctl, "outside.md"), "---\nname: outsider\n---\n")
	must(t, os.Symlink(filepath.Join(p.ctl, "outside.md"), filepath.Join(p.dir, ".claude/agents/link.md")))
	s := p.serve()
	f := s.form(globalPage, "settings").fill("stepAgents.apply.agent", "claude-cli", "stepAgents.verify.agent", "copilot-cli").check()
	contains(t, f.offers("stepAgents.apply.agent"), "claude-cli (not detected)", "codex-cli (not detected)")
	contains(t, f.text, "npm install -g @anthropic-ai/claude-code", "Custom agents found: reviewer and careful.", "Custom agents found: docs.")

	p.standIn("claude", `echo > "$CTL/started"`)
	f = f.fill("stepAgents.apply.customAgent", "ghost").check()
	lacks(t, f.offers("stepAgents.apply.agent"), "claude-cli (not detected)")
	contains(t, f.text, filepath.Join(p.path, "claude"), "No custom agent ghost was found")
	equal(t, "detection started the agent", p.exists("../ctl/started"), false)

	p.configure("agents: {broken: {command: []}}")
	f = s.form(globalPage, "settings")
	contains(t, f.text, "agents.broken has no command")
	contains(t, f.offers("stepAgents.apply.agent"), "codex-cli (not detected)")
}

func TestTheSettingsSayWhetherEachCeilingCanAct(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	count := func(f *form) int { return strings.Count(f.text, "Cuts a running stage") }
	f := s.form(globalPage, "settings")
	equal(t, "ceilings that act with a text command", count(f), 2)
	contains(t, f.text, "Cannot act in propose, review, apply or verify: no usage is reported by script")

	for _, stage := range []string{"propose", "review", "verify"} {
		f.fill("stepAgents."+stage+".agent", "claude-cli")
	}
	f = f.fill("stepAgents.apply.agent", "codex-cli").check()
	equal(t, "ceilings that act without a price", count(f), 4)
	contains(t, f.text, "Cannot act in apply: codex-cli reports no cost")

	s.form(userPage, "settings").fill("newPrice.model", "gpt-5.5", "newPrice.input", "3", "newPrice.output", "15").save(http.StatusOK)
	equal(t, "ceilings that act with a price", count(f.fill("stepAgents.apply.model", "gpt-5.5").check()), 6)
}

func TestARefusedSaveKeepsWhatWasTypedAndWritesNothing(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	lacks(t, s.form(globalPage, "settings").offers("autonomyLevel"), "autonomous: never")
	for _, c := range []struct{ key, typed, fault string }{
		{"autonomyLevel", "autonomous", "may only be set for one change"},
		{"checkpoints.requireConfirmationBetweenSteps", "false", "may only be set for one change"},
		{"maxStageAttempts", "0", "must be greater than 0"},
		{"budget.maxCostUsd", "1,500", "with no comma or unit"},
		{"budget.maxCostUsd", "NaN", "type a number"},
		{"budget.maxTokens", "100.000", "type a whole number"},
		{"timeout.maxStageSeconds", "61", "must not exceed timeout.maxRunSeconds"},
		{"skipStages", `[], "steps": []`, `use [] or ["review"]`},
	} {
		f := s.form(globalPage, "settings").fill("timeout.maxRunSeconds", "60", c.key, c.typed).save(invalid)
		contains(t, f.text, "Nothing was saved", c.fault)
		equal(t, c.key, f.values.Get(c.key)+" "+f.values.Get("timeout.maxRunSeconds"), c.typed+" 60")
	}
	equal(t, "a file was written", p.exists(globalSet), false)
	equal(t, "audited saves", len(p.audit("settings-changed")), 0)

	p.write(globalSet, `{"maxStageAttempts": 0}`)
	contains(t, s.form(changePage, "settings").text, globalSet+": maxStageAttempts must be greater than 0")
	f := s.form(globalPage, "settings")
	contains(t, f.text, "No run starts until this file is mended")
	f.fill("maxStageAttempts", "1").save(http.StatusOK)
	p.expect(0, "run", "greet", "--dry-run")
}

func TestASaveOverAChangedFileLosesNeitherSide(t *testing.T) {
	p := newProject(t)
	p.write(globalSet, `{"maxStageAttempts": 2}`)
	f := p.serve().form(globalPage, "settings").fill("maxStageAttempts", "4", "budget.maxTokens", "900")

	p.write(globalSet, `{"maxStageAttempts": 3,`)
	f = f.save(invalid)
	contains(t, f.text, "ends before its closing brace", "budget.maxTokens: not set → 900")

	const theirs = `{"maxStageAttempts": 3, "autonomyLevel": "assisted", "hints": {"enabled": false}}`
	p.write(globalSet, theirs)
	f = f.check().save(http.StatusConflict)
	equal(t, "the file", p.read(globalSet), theirs)
	contains(t, f.text, "has changed since this form was shown", "autonomyLevel: not set → assisted", "maxStageAttempts: 2 → 3", "replaces that with yours, 4")

	f.save(http.StatusOK)
	equal(t, "the file", p.read(globalSet), `{"maxStageAttempts": 4, "autonomyLevel": "assisted", "hints": {"enabled": false}, "budget": {"maxTokens": 900}}`)
	equal(t, "audited saves", len(p.audit("settings-changed")), 1)
}

func TestNoSaveGoesWithoutItsAuditEntryOrOutOfTheWorkspace(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	outside := filepath.Join(p.ctl, "outside.json")
	writeFile(t, outside, "{}")
	f := s.form(changePage, "settings").fill("maxStageAttempts", "2")
	must(t, os.Symlink(outside, filepath.Join(p.dir, changeSet)))
	f.save(invalid)
	equal(t, "the file outside", readFile(t, outside), "{}")

	must(t, os.Remove(filepath.Join(p.dir, changeSet)))
	must(t, os.Symlink("no/such/folder", filepath.Join(p.dir, changeSet)))
	equal(t, "the typed value", f.save(http.StatusConflict).values.Get("maxStageAttempts"), "2")
	equal(t, "entries before and after the failed write", len(p.audit("settings-changed"))+len(p.audit("settings-not-saved")), 2)

	lock := filepath.Join(p.stateDir(), "locks", "audit")
	must(t, os.RemoveAll(lock))
	must(t, os.Symlink("no/such/folder", lock))
	f = s.form(globalPage, "settings").fill("maxStageAttempts", "2").save(http.StatusConflict)
	contains(t, f.text, "Nothing was saved", "the audit lock")
	equal(t, "a file was written", p.exists(globalSet), false)
}

func TestYourConfigKeepsItsCommentsAndItsLink(t *testing.T) {
	const before = "# Mine\nagents:\n  mine:   {command: [my-agent, --yes]}\n\nprices:\n  # from the price list\n  old: {input: 1, output: 2}\n  gpt-5.5: {input: 3, output: 15} # checked\n\n# later\nworktreeRoot: /trees\n"
	p := newProject(t)
	p.extraEnv = []string{"ANTHROPIC_API_KEY=dummy-value"}
	config, dotfile := filepath.Join(p.userDir(), "config.yaml"), filepath.Join(p.home, "dotfiles", "specdeck.yaml")
	writeFile(t, dotfile, before)
	must(t, os.Remove(config))
	must(t, os.Symlink(dotfile, config))
	f := p.serve().form(userPage, "settings")
	contains(t, f.text, "my-agent --yes", "ANTHROPIC_API_KEY")
	lacks(t, f.text, "dummy-value")

	f = f.fill("prices.gpt-5.5.output", "12.5", "newPrice.model", "new", "newPrice.input", "1", "withholdEnv", "A=b").save(invalid)
	contains(t, f.text, "newPrice.output needs a price", "only the names of variables")
	f = f.fill("newPrice.output", "2", "newPrice.cacheRead", "0", "withholdEnv", "ANTHROPIC_API_KEY, OTHER")
	writeFile(t, dotfile, before+"# meanwhile\n")
	f = f.save(http.StatusConflict).save(http.StatusOK)
	want := strings.Replace(before, "15} # checked\n", "12.5} # checked\n  new: {input: 1, output: 2, cacheRead: 0}\n", 1) + "# meanwhile\nwithholdEnv: [ANTHROPIC_API_KEY, OTHER]\n"
	equal(t, "the config", readFile(t, dotfile), want)

	f.fill("prices.new.remove", "yes").save(http.StatusOK)
	lacks(t, readFile(t, dotfile), "new:")
	equal(t, "audited saves", len(p.audit("settings-changed")), 2)
}

func TestTheDemoLeavesYourConfigAlone(t *testing.T) {
	const config = "withholdEnv: [MINE]\n"
	p := emptyProject(t)
	p.configure(config)
	s := p.start("demo", ".", "--port", "0")
	s.signIn()
	lacks(t, s.get(http.StatusOK, userPage), "MINE", `name="save"`)
	contains(t, s.post(http.StatusConflict, userPage, "save", "", "withholdEnv", "OTHER"), "neither reads nor writes your own config")
	equal(t, "the config", readFile(t, filepath.Join(p.userDir(), "config.yaml")), config)

	f := s.form("/settings?change=free-shipping", "settings").fill("maxStageAttempts", "2").save(http.StatusOK)
	equal(t, "agents", f.offers("stepAgents.apply.agent"), "local-llm (default), local-llm, local-llm-acp")
}

// overspend has a stand-in for claude report more than the global budget allows.
func (p *project) overspend() {
	p.standIn("claude", `cat > /dev/null; echo '{"type":"result","subtype":"success","total_cost_usd":5.12,"usage":{"input_tokens":900,"output_tokens":305}}'`)
	p.write(globalSet, `{"budget": {"maxCostUsd": 5, "maxTokens": 1000, "maxStageCostUsd": 5, "maxCost": {"credits": 40}}}`)
	p.run(1)
}

func TestTheStartFormRaisesAUsedUpBudget(t *testing.T) {
	const start = "/changes/greet/start?agent=script&pause=never"
	p := newProject(t)
	s := p.serve()
	lacks(t, s.get(http.StatusOK, start), "Raise this")
	p.overspend()
	global := p.read(globalSet)

	f := s.form(start, "raise")
	contains(t, f.text, "budget is used up", "5.12 used of 5", "1205 used of 1000")
	equal(t, "the offer", f.values.Get("budget.maxCostUsd")+" "+f.values.Get("budget.maxTokens"), "11 2300")
	f = f.fill("budget.maxCostUsd", "5.1").save(invalid)
	contains(t, f.text, "must be more than the 5.12 that is used")
	contains(t, f.fill("budget.maxCostUsd", "").save(invalid).text, "must be more than")

	p.write(changeSet, `{"maxStageAttempts": 2}`)
	f = f.fill("budget.maxCostUsd", "7.5").save(http.StatusConflict)
	after := f.save(http.StatusOK)
	lacks(t, after.text, "cannot start", "Raise this")
	contains(t, after.text, "Never pause your choice", "script your choice")
	equal(t, "the change's file", p.read(changeSet), `{"maxStageAttempts": 2, "budget": {"maxCostUsd": 7.5, "maxTokens": 2300, "maxStageCostUsd": 5, "maxCost": {"credits": 40}}}`)
	equal(t, "the global file", p.read(globalSet), global)
	contains(t, f.save(http.StatusConflict).text, "have changed since the offer was shown")
	contains(t, p.audit("settings-changed")[0].Detail, "budget.maxCostUsd: 5 → 7.5")
	p.run(0, "--agent", "script")
}
