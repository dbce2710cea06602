//go:build tools

package openspec

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator writes specs, deltas and task lists that are mostly sound, with oddities mixed in.
type generator struct{ *rand.Rand }

func (g generator) pick(options ...string) string { return options[g.IntN(len(options))] }

// usually returns the first option, and now and then another.
func (g generator) usually(options ...string) string {
	if g.IntN(14) > 0 {
		return options[0]
	}
	return g.pick(options[1:]...)
}

func (g generator) noise() string {
	return g.usually("", "\n", "\n\n\n", "  \n", "A note.\n", "\nA note.\n", "---\n", "\n---\n", "- a bullet\n", "\n- a bullet\n", "  wrapped\n", "\n  indented\n", "> quote\n", "| a | b |\n",
		"### Divider\nText\n", "# Title\n", "## Notes\nText\n", "##### Detail\nText\n", "#### Other\nText\n", "#### Scenario: Empty\n", "## \n", "### \n", "####\n",
		"<!-- comment -->\n", "<!--\n### Requirement: Hidden\n-->\n", "```\n### Requirement: Fenced\n\n\n## X\n```\n", "  ~~~~md\n~~~\n  ~~~~\n", "```\n",
		"**Owner**: desk\n", "### Requirement:\n", "### Requirement: \n", "### Requirement\uFF1A Wide\n", "\u00a0\n", "## ADDED  Requirements\n")
}

func (g generator) heading(name string) string {
	return fmt.Sprintf(g.usually("### Requirement: %s", "###Requirement: %s", "### requirement:%s", "### Requirement: %s ##", "###\tRequirement:  %s  ", " ### Requirement: %s", "#### Requirement: %s"), name) + "\n"
}

func (g generator) name(name string) string {
	return g.usually(name, strings.ToLower(name), strings.ReplaceAll(name, " ", "  "), "Rule A", "Rule B", "Rule N", "C#")
}

func (g generator) block(name string) string {
	text := g.heading(name) + g.noise() +
		g.usually(g.pick("The desk SHALL lend.\n", "The desk MUST lend.\n"), "", "It lends.\n", "It MUST_ lend.\n", "éSHALLé\n", "**Rule**: it SHALL lend\n", "It SHALL "+strings.Repeat("😀", 246)+"\n", "One\n\nIt SHALL two\n") + "\n"
	for _, scenario := range []string{"One", "Two"} {
		text += fmt.Sprintf(g.usually("#### Scenario: %s\n", "#### %s\n", "#### scenario:%s ##\n", "#### Scenario: %s again\n", "##### Scenario: %s\n"), scenario)
		text += g.usually("- **WHEN** asked\n- **THEN** lent\n", "", "Prose\n", "\n1. asked\n", "- asked\n\n- lent\n") + g.noise() + g.usually("\n", "")
	}
	return text
}

func (g generator) purpose() string {
	const sound = "Covers how the desk lends tools to members and takes them back."
	return g.usually("## Purpose\n", "## purpose \n\n", "### Purpose\n", "") +
		g.usually(sound, "", "Short.", "TBD", "TODO "+sound, "Todo el "+sound, "todo: "+sound, "TBDs "+sound, "tbd\n"+sound, "Tbd! "+sound, "todo - "+sound, "<!-- x -->", "```\nTBD\n```\n"+sound,
			sound+"\n"+placeholderStart+"x"+placeholderEnd, "  "+sound+"\n\n\nMore.") + "\n" + g.noise() + "\n"
}

func (g generator) saved(text string) string {
	text = strings.ReplaceAll(text, "\n", g.usually("\n", "\r\n", "\r\n", "\r"))
	return g.usually(text, strings.TrimRight(text, "\r\n"), text+"\n\n")
}

func (g generator) spec() string {
	return g.usually("", byteOrderMark, "\n\n") + g.saved(g.usually("# Desk\n\n", "", "# Desk\nIntro\n")+g.purpose()+
		g.usually("## Requirements\n", "## requirements  \n\n", "", "# Requirements\n")+g.noise()+g.block("Rule A")+g.block(g.name("Rule B")))
}

func (g generator) delta() string {
	section := func(operation string) string {
		return fmt.Sprintf(g.usually("## %s Requirements\n\n", "## %s requirements \n", "##  %s Requirements\n", "## %s\n"), g.usually(operation, strings.ToLower(operation))) + g.noise()
	}
	removal := func(name string) string {
		return g.pick(g.heading(name)+"**Reason**: unused\n", "- `### Requirement: "+name+"`\n", g.usually("  * ### Requirement: "+name+"\n", "- `### requirement: "+name+"`\n", "- "+name+"\n"))
	}
	side := func(label, name string) string {
		return fmt.Sprintf(g.usually("- %s: `### Requirement: %s`\n", "%s: ### Requirement: %s\n", "  +%s:`###Requirement:%s` \n", "- %s: `%s`\n", "1. %s: ### Requirement: %s\n"), label, g.name(name))
	}
	added := section("ADDED") + g.block(g.name("Rule N"))
	renamed := section("RENAMED") + side("FROM", "Rule A") + side("TO", "Rule R")
	return g.saved(g.pick("", g.purpose()) + g.noise() + g.pick(
		added,
		added+section("ADDED")+g.block(g.name("Rule M")),
		section("MODIFIED")+g.block(g.name("Rule A")),
		section("REMOVED")+removal(g.name("Rule B"))+g.pick("", added),
		section("REMOVED")+removal("Rule A")+removal("Rule B"),
		renamed,
		renamed+section("MODIFIED")+g.block(g.name("Rule R"))+section("REMOVED")+removal(g.name("Rule B"))+added,
	))
}

func (g generator) tasks() string {
	text := g.usually("", byteOrderMark, "---\n- a\n---\n", byteOrderMark+"---\n- a\n---\n", "---\n")
	for range g.IntN(7) {
		text += g.pick(
			g.pick("## 1. First", "## 2. Second", g.pick("## Notes", "  ## 01. First", "## 2.Second", "### 2. Sub", "# Top", "## 2.")),
			g.pick("", "  ", g.usually("\t", "\u3000", "> "))+g.pick("- ", "* ", g.pick("+", "1. ", "12) ", "1234567890. "))+
				g.pick("[ ]", "[x]", g.pick("[X]", "[]", "[ x ]", "[~]", "[  ]", "[xx]", "[✓]", "[😀]", "[[]", "[]]"))+
				g.pick(" 1.1 Do", " 2.1 Do", g.pick("", "(link)", "[ref]", " 1.1a Do", " 1.1. Do", " 1 Do", " 01.1", "1.1 Do")),
			g.pick("- plain", "", g.pick("```", "<!--", "-->", "    - code", "text <!--", "<!-- x --> - y", "- ", "1. step", "* * *", "    ```")),
		) + "\n"
	}
	return g.saved(text)
}

func (g generator) metadata() string {
	return g.usually("schema: spec-driven\n", "", "schema: absent\n", "schema: [\n") +
		g.pick("", "retire_capabilities: true\n", "retire_capabilities: true\n") +
		g.usually("", "skip_specs: true\n", "skip_specs: true\n", "skip_specs: yes\n", "skip_specs: false\n", "skip_specs:\n", "created: today\nskip_specs: true\n", "goal: ''\nskip_specs: true\n", "# skip_specs: true\n")
}

// generate makes count changes, c0 and so on, each with a delta for the spec of the same name.
func generate(seed uint64, count int) files {
	g, all := generator{rand.New(rand.NewPCG(seed, 0))}, files{}
	for i := range count {
		id := fmt.Sprintf("c%d", i)
		if g.IntN(5) > 0 {
			all["specs/"+id+"/spec.md"] = g.spec()
		}
		dir := "changes/" + id + "/"
		all[dir+g.usually("specs/"+id+"/spec.md", "specs/spec.md", "specs/"+id+".md", "specs/"+id+"/Spec.MD", "specs/"+id+"/notes.txt", "specs/.old/spec.md", "notes.md")] = g.delta()
		all[dir+tasksFile] = g.tasks()
		all[dir+MetadataFile] = g.metadata()
	}
	return all
}
