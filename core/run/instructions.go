package run

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/gate"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
	"specdeck/core/worktree"
)

// ownClaudeSettings are the only rules that an agent in a worktree also finds in the user's checkout.
const ownClaudeSettings = ".claude/settings.local.json"

// agentRules are what the vendors' CLIs read from a project.
var agentRules = []string{
	"AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", "opencode.json", "opencode.jsonc", ".mcp.json",
	".claude/CLAUDE.md", ".claude/rules", ".claude/settings.json", ownClaudeSettings, ".claude/hooks", ".claude/agents", ".claude/skills", ".agents/skills",
	".codex/config.toml", ".codex/rules", ".gemini/settings.json", ".github/copilot-instructions.md", ".github/instructions", ".github/hooks",
}

// rulePaths lead from the top. An agent looks in its own folder, and in each above it.
func rulePaths(checkout repo.Checkout) (paths []string) {
	for dir := path.Clean(checkout.Prefix); ; dir = path.Dir(dir) {
		for _, name := range agentRules {
			paths = append(paths, path.Join(dir, name))
		}
		if dir == "." {
			return paths
		}
	}
}

func isAtOrBelow(name, folder string) bool {
	return name == folder || strings.HasPrefix(name, folder+"/")
}

// warnOfIgnoredRules names those of the user's checkout that a worktree lacks, or would.
func (s Site) warnOfIgnoredRules(p *Preflight, t worktree.Tree) {
	home := s.Home().Checkout
	var uncopied []string
	for _, name := range rulePaths(home) {
		if strings.HasSuffix(name, ownClaudeSettings) {
			continue
		}
		if link, _ := os.Readlink(filepath.Join(home.Top(), path.Dir(name))); link != "" && path.Dir(name) != "." { // git looks behind no link
			name = path.Dir(name)
		}
		_, missing := os.Lstat(filepath.Join(home.Top(), name))
		_, lacked := os.Lstat(filepath.Join(t.Path, name))
		if missing == nil && lacked != nil && !slices.ContainsFunc(p.Worktree.Copies, func(copied string) bool { return isAtOrBelow(copied, name) }) {
			fromHere, _ := filepath.Rel(filepath.Clean(home.Prefix), name) // both lead from the top
			uncopied = append(uncopied, filepath.ToSlash(fromHere))
		}
	}
	lacking, _ := home.Ignored(slices.Compact(uncopied)...) // it is only a warning
	switch names := phrase.List(lacking, "and"); {
	case len(lacking) == 0:
	case p.Worktree.New:
		p.warn("the worktree starts without " + names + ", which git ignores: to have agents heed that there, name it in " + worktree.IncludeFile)
	default:
		p.warn("the worktree lacks " + names + ", which git ignores: to have agents heed that there, copy it in")
	}
}

// warnOfRulesInRange is for a review, whose agent works in a worktree of the code that it judges.
func warnOfRulesInRange(p *Preflight, checkout repo.Checkout, changed []string) {
	edited := slices.DeleteFunc(rulePaths(checkout), func(rule string) bool {
		return !slices.ContainsFunc(changed, func(name string) bool { return isAtOrBelow(name, rule) })
	})
	if len(edited) > 0 {
		p.warn("the range edits " + phrase.List(edited, "and") + ", from which the reviewer may take its instructions: read that yourself")
	}
}

// rulesBefore is nil for a stage that no reviewer follows.
func (s Site) rulesBefore(name stage.Name) map[string]string {
	if !name.UsesAgent() || name != mender(name) {
		return nil
	}
	return s.ruleDigests()
}

// editedRules warns where an attempt has written for its own reviewer.
func (s Site) editedRules(a store.Attempt, before gate.Survey) []string {
	if before.Rules == nil {
		return nil
	}
	now := s.ruleDigests()
	if maps.DeleteFunc(now, func(name, digest string) bool { return before.Rules[name] == digest }); len(now) == 0 {
		return nil
	}
	return []string{"a reviewer may take its instructions from " + phrase.List(slices.Sorted(maps.Keys(now)), "and") +
		", which changed " + a.During() + ": if that was not you, read it. No diff shows a file that git ignores"}
}

func (s Site) ruleDigests() map[string]string {
	digests := map[string]string{}
	for _, name := range rulePaths(s.Checkout) {
		sum := sha256.New()
		writeRules(sum, s.Checkout.Top(), name, 0)
		digests[name] = hex.EncodeToString(sum.Sum(nil))
	}
	return digests
}

// longestRules is in bytes. A longer file is a skill's data, and is not read.
const longestRules = 1 << 20

// litterInRules is what a hook or a skill leaves behind by being used.
var litterInRules = []string{"__pycache__", "node_modules", ".venv", ".git", ".DS_Store"}

// writeRules writes out the files at and below name. What cannot be read counts as missing.
// A linked folder counts as far down as a skill: a link within a skill leads to what it works on.
func writeRules(to io.Writer, top, name string, depth int) {
	file := filepath.Join(top, name)
	info, err := os.Stat(file)
	if err != nil || slices.Contains(litterInRules, info.Name()) || filepath.Ext(name) == ".log" {
		return
	}
	switch link, _ := os.Readlink(file); {
	case info.Mode().IsRegular() && info.Size() > longestRules:
		fmt.Fprintf(to, "%s\x00%d\x00", name, info.Size())
	case info.Mode().IsRegular():
		text, _ := os.ReadFile(file)
		fmt.Fprintf(to, "%s\x00%s\x00", name, openspec.WithLF(string(text)))
	case info.IsDir() && (link == "" || depth <= 1):
		entries, _ := os.ReadDir(file)
		for _, entry := range entries {
			writeRules(to, top, filepath.Join(name, entry.Name()), depth+1)
		}
	}
}
