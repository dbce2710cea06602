package run

import (
	"cmp"
	"crypto/rand"
	"embed"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"text/template"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// maxQuoted bounds the documents in one prompt. The rest are named, for the agent to read itself.
const maxQuoted = 192 << 10

//go:embed prompts
var promptFiles embed.FS

var prompts = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(promptFiles, "prompts/*.txt"))
})

// brief is everything that a prompt template can use.
type brief struct {
	Change, Dir, SpecsDir string
	Stage                 stage.Name
	Goal                  string
	Config                openspec.Config
	Schema                *openspec.Schema
	Artifacts             []openspec.ArtifactState
	Specs                 []string
	Documents             []Document
	Unquoted              []string
	Faults                []string
	Rejected              []string
	Tasks                 plan.Tasks
	TaskFiles             []string
	Objections, Note      string
	Resumed               bool
	Attended              bool       // a person has chosen to be waited for
	Only                  plan.Tasks // the one task to do, if so
	Checks                []string
	AlreadyRed            []string
	Answers               []string
	Findings              []string // open ones, for a gate to look at again
	Exemptions            []string
	MayExempt             bool
	Unchanged             []string // documents that a resumed conversation already holds
	Base                  string   // the branch that Conflicts are with
	Conflicts             []string
	Undone                []string // what the guard has taken back
	Review                *store.Scope
	Changes               []string // the active ones, for an ask
	briefExtra

	// Tag is new for every prompt, so that no quoted text can close its own quotation.
	Tag string
}

// briefExtra is what a stage adds to the brief.
type briefExtra struct {
	Diff         string
	Unveiled     []string // that git used to ignore
	Copies       []string // of files that it ignores
	ChangedFiles []string // those that Diff has no room for
	Moved        []string // and not edited
	InBase       []string // work that a worktree's base has already
	NotApplied   []string // in the diff, and by no apply
	NoDiff       bool
	ListCommand  string // lists the changed files, where they are too many to name
	BaseLost     bool
	PassedChecks []string
	TasksOnly    bool   // quality has reviewers of its own
	Dimension    string // or this is one of them
	BadReport    *badReport
}

// Document is one file of a change.
type Document struct{ Path, Text string }

type badReport struct{ Fault, Message string }

// Quote sets text from the repository apart from the instructions.
func (b brief) Quote(name, text string) string {
	return fmt.Sprintf("<%s name=%q>\n%s\n</%s>", b.Tag, name, strings.TrimRight(text, "\r\n"), b.Tag)
}

// QuoteList quotes items as a bulleted list.
func (b brief) QuoteList(name string, items []string) string {
	return b.Quote(name, "- "+strings.Join(items, "\n- "))
}

// QuoteTasks quotes tasks, each after the id by which a report must name it.
func (b brief) QuoteTasks(name string, tasks plan.Tasks) string {
	var items []string
	for _, task := range tasks {
		item := task.ID + " " + task.Text
		if owner := task.Owner(); owner != "" {
			item += " [" + owner + "]"
		}
		items = append(items, item)
	}
	return b.QuoteList(name, items)
}

// prompt also returns the documents that the agent then knows. It reads the change afresh, as a call that a
// limit cut short may have done part of the work.
func (a *attempt) prompt(extra briefExtra, earlier conversation) (string, []Document, error) {
	if a.errand != nil {
		text, err := a.errand.prompt()
		return text, nil, err
	}
	root := a.site.Root
	change, err := a.readChange()
	if err != nil {
		return "", nil, err
	}
	specs, err := root.SpecIDs()
	if err != nil {
		return "", nil, err
	}
	b := brief{
		Change: change.Name, Dir: a.site.agentPath(change.Dir), SpecsDir: a.site.agentPath("openspec/specs"), Stage: a.turn.stage,
		Goal: change.Meta.Goal, Config: root.Config(), Schema: change.Schema, Artifacts: change.Artifacts, Specs: specs,
		Tasks: plan.TasksOf(change), briefExtra: extra, Resumed: earlier.id != "",
		Objections: a.debt.objections, Note: a.notes,
		Tag: newTag(),
	}
	for _, name := range change.TaskFiles {
		b.TaskFiles = append(b.TaskFiles, a.site.agentPath(name))
	}
	var documents []Document
	documents, b.Unquoted = a.site.Documents(change)
	for _, document := range documents {
		if slices.Contains(earlier.read, document) && !slices.Contains(b.TaskFiles, document.Path) {
			b.Unchanged = append(b.Unchanged, document.Path)
		} else {
			b.Documents = append(b.Documents, document)
		}
	}
	if len(documents) > 0 && a.turn.stage.Before(stage.Apply) {
		b.Faults = a.site.planFaults(change, a.site.History())
	}
	if a.turn.stage.Before(stage.Apply) {
		if b.Rejected, err = rejected(root); err != nil {
			return "", nil, err
		}
	}
	if err := a.addGates(&b, change); err != nil {
		return "", nil, err
	}
	name := string(a.turn.stage) + ".txt"
	if t := a.site.Tree; t != nil {
		b.Base, b.Conflicts = t.Base, t.Unresolved()
	}
	if b.Review = a.site.Review; b.Review != nil {
		name = "independent-" + name
	}
	text, err := b.render(name)
	return a.preflight.secrets.Hide(text), documents, err
}

func newTag() string { return "data-" + strings.ToLower(rand.Text()[:10]) }

func (b brief) render(template string) (string, error) {
	var text strings.Builder
	if err := prompts().ExecuteTemplate(&text, template, b); err != nil {
		return "", fmt.Errorf("build the %s prompt: %w", b.Stage, err)
	}
	return text.String(), nil
}

// addGates tells the agent what its work will be held against, and what a person has settled.
func (a *attempt) addGates(b *brief, change *openspec.Change) error {
	b.Attended, b.MayExempt = !a.preflight.neverPauses, a.preflight.settings.ReviewersExempt.Value
	var taskErr error
	if task, found := b.Tasks.Find(a.row.Task); found {
		b.Only = plan.Tasks{task}
		b.Objections, taskErr = a.whyUnticked()
	}
	checks, _ := a.preflight.requiredChecks(change)
	for _, c := range checks {
		b.Checks = append(b.Checks, describeCheck(c))
	}
	questions, questionsErr := plan.QuestionsOf(a.site.Root, change)
	for _, q := range questions {
		if q.Answer != "" {
			b.Answers = append(b.Answers, "Question: "+q.Text+"\n  Answer: "+q.Answer)
		}
	}
	holds, holdsErr := a.site.Store.ChangeHolds(change.Name)
	for _, h := range holds {
		if Decision(h.Decision) == Accept {
			b.AlreadyRed = append(b.AlreadyRed, h.Names...)
		} else if Decision(h.Decision) == Undo && h.RunID == a.ID() {
			b.Undone = append(b.Undone, h.Summary)
		}
	}
	findings, findingsErr := a.site.OpenFindings(change.Name, gateOf(a.turn.stage))
	for _, f := range findings {
		line := f.Ref() + " " + f.String()
		if f.Plea != "" {
			line += "\n  The implementer asks for an exemption: " + f.Plea
		}
		b.Findings = append(b.Findings, line)
	}
	exemptions, _ := a.site.exemptions() // the verdict reads them again, and says what is wrong
	for _, e := range exemptions {
		b.Exemptions = append(b.Exemptions, fmt.Sprintf("rule %q, title %q, in %s at %q: %s", e.Rule, e.Title, cmp.Or(e.File, "any file"), e.Code, e.Reason))
	}
	b.Exemptions = phrase.Few(b.Exemptions, 100)
	return cmp.Or(taskErr, questionsErr, holdsErr, findingsErr)
}

// rejected lists the changes that were turned down, newest first, so that an agent does not reopen them.
func rejected(root openspec.Root) ([]string, error) {
	const most, longest = 100, 600
	rejections, err := root.Rejections()
	var items []string
	for _, r := range rejections {
		name := r.Name
		if r.Title != r.Name && r.Title != "" {
			name += " (" + r.Title + ")"
		}
		items = append(items, phrase.Line(name+": "+cmp.Or(r.Reason, "no reason is given"), longest))
	}
	return phrase.Few(items, most), err
}

// Documents reads the schema's artifacts in their order, and then any other Markdown in the change.
func (s Site) Documents(change *openspec.Change) (quoted []Document, unquoted []string) {
	var names []string
	for _, artifact := range change.Artifacts {
		names = append(names, artifact.Files...)
	}
	names = append(names, change.TaskFiles...)
	for _, name := range change.Files {
		if openspec.IsMarkdown(name) {
			names = append(names, name)
		}
	}
	room := maxQuoted
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			continue
		}
		if text, err := s.Root.ReadText(name); err == nil && len(text) <= room {
			room -= len(text)
			quoted = append(quoted, Document{Path: s.agentPath(name), Text: strings.ToValidUTF8(text, "\uFFFD")})
		} else {
			unquoted = append(unquoted, s.agentPath(name))
		}
	}
	return quoted, unquoted
}

// agentPath turns a path in the workspace into one that holds in the agent's working directory.
func (s Site) agentPath(name string) string {
	if s.Root.Path == s.Checkout.Dir {
		return name
	}
	return filepath.Join(s.Root.Path, filepath.FromSlash(name))
}
