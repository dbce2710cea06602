package spending

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"specdeck/core/disk"
	"specdeck/core/fault"
	"specdeck/core/phrase"
	"specdeck/core/stage"
	"specdeck/core/store"
	"specdeck/core/usage"
)

// WorkbenchLog is where Workbench keeps its audit log, in each checkout and worktree.
const WorkbenchLog = ".openspec-ui/audit.jsonl"

const (
	maxImportBytes = 64 << 20
	maxField       = 200
	maxDetail      = 4000
)

// workbenchLine is one line of OpenSpec Workbench's audit.jsonl, with the fields that specdeck keeps.
type workbenchLine struct {
	RunID        string          `json:"runId"`
	InvocationID string          `json:"invocationId"`
	Agent        string          `json:"agent"`
	Outcome      string          `json:"outcome"`
	Timestamp    time.Time       `json:"timestamp"`
	ChangeDir    string          `json:"changeDir"`
	Stage        string          `json:"stage"`
	Command      string          `json:"command"`
	Task         json.RawMessage `json:"taskNumber"`
	Reason       string          `json:"reason"`
	Summary      string          `json:"summary"`
	Message      json.RawMessage `json:"message"`
	workbenchRemarks
	Usage struct {
		workbenchUsage
		ByModel map[string]workbenchUsage `json:"byModel"`
	} `json:"usage"`
}

// workbenchRemarks are kept as they are written, as Workbench's documentation fixes no shape for them.
type workbenchRemarks struct {
	Verdict      json.RawMessage `json:"reviewVerdict"`
	ChecksFailed json.RawMessage `json:"checksFailed"`
	Stop         json.RawMessage `json:"stopRequest"`
	Question     json.RawMessage `json:"operatorQuestion"`
	Operator     json.RawMessage `json:"operatorMessage"`
}

func (r workbenchRemarks) list() (remarks []string) {
	add := func(label string, value json.RawMessage) {
		if text := wordsOf(value); text != "" {
			remarks = append(remarks, label+": "+text)
		}
	}
	add("verdict", r.Verdict)
	add("failed checks", r.ChecksFailed)
	add("stop request", r.Stop)
	add("question", r.Question)
	add("operator", r.Operator)
	return remarks
}

// wordsOf is a JSON string's text, or any other value as compact JSON.
func wordsOf(value json.RawMessage) (text string) {
	if len(value) == 0 || json.Unmarshal(value, &text) == nil {
		return text
	}
	compact, _ := json.Marshal(value) // it has been parsed once
	return string(compact)
}

// importedFacts is what an imported audit entry keeps for programs.
type importedFacts struct {
	Line    string      `json:"line"` // a digest, by which a second import knows it
	RunID   string      `json:"workbenchRunId"`
	Call    string      `json:"invocationId,omitempty"`
	Outcome string      `json:"outcome"`
	Spends  bool        `json:"spends"` // it ends a call of a real agent
	Usage   usage.Usage `json:"usage,omitzero"`
}

// Imported says what came of an import.
type Imported struct {
	Added      int   `json:"added"`
	Known      int   `json:"known"`
	Unreadable []int `json:"unreadableLines"`
}

// Import appends the entries of a Workbench audit log that are not in this one yet.
func Import(state *store.Store, signer store.Signer, path string) (Imported, error) {
	result := Imported{Unreadable: []int{}}
	text, err := disk.ReadText(os.DirFS(filepath.Dir(path)), filepath.Base(path), maxImportBytes)
	if err != nil {
		return result, fault.New(fault.Invalid, "%w. Workbench keeps its log in %s", err, WorkbenchLog)
	}
	turn, err := state.AwaitImport()
	if err != nil {
		return result, err
	}
	defer turn.Release()
	known := map[string]bool{}
	if err := eachImported(state, func(_ store.Entry, facts importedFacts) { known[facts.Line] = true }); err != nil {
		return result, err
	}
	var entries []store.Entry
	for i, raw := range strings.Split(text, "\n") {
		var line workbenchLine
		switch {
		case strings.TrimSpace(raw) == "":
		case json.Unmarshal([]byte(raw), &line) != nil || !line.sound():
			result.Unreadable = append(result.Unreadable, i+1)
		case known[line.digest()]:
			result.Known++
		default:
			known[line.digest()] = true
			entries = append(entries, line.entry())
		}
	}
	if result.Added = len(entries); result.Added+result.Known == 0 {
		return result, fault.New(fault.Invalid, "%s has no entry of OpenSpec Workbench's: each line should be JSON with runId, agent, an outcome such as completed, and a timestamp such as 2026-01-31T09:00:00Z", path)
	}
	return result, state.Record(signer, entries...)
}

func (l workbenchLine) sound() bool {
	absurd := l.Usage.absurd() || slices.ContainsFunc(slices.Collect(maps.Values(l.Usage.ByModel)), workbenchUsage.absurd)
	known := slices.Contains([]string{"blocked", "started", "completed", "failed", "cancelled", "message"}, l.Outcome)
	return l.RunID != "" && l.Agent != "" && known && !l.Timestamp.IsZero() && !absurd
}

// digest goes by what the line says, and not by how it is laid out.
func (l workbenchLine) digest() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %d %q %q %q %q",
		l.RunID, l.InvocationID, l.Agent, l.Outcome, l.Timestamp.UnixMilli(), l.ChangeDir, l.Stage, l.Command, l.Reason+l.Summary+wordsOf(l.Message)+wordsOf(l.Task))))
}

func (l workbenchLine) entry() store.Entry {
	used, foreign := l.used()
	facts := importedFacts{
		Line: l.digest(), RunID: phrase.Line(l.RunID, maxField), Call: phrase.Line(l.InvocationID, maxField), Outcome: l.Outcome, Usage: used,
		Spends: slices.Contains([]string{"completed", "failed", "cancelled"}, l.Outcome) && isAgent(l.Agent),
	}
	said := strings.TrimSuffix(l.Outcome+": "+cmp.Or(l.Reason, l.Summary, wordsOf(l.Message)), ": ")
	detail := phrase.Line(strings.Join(append([]string{said}, l.list()...), "; "), maxDetail)
	if foreign != nil {
		detail += " (it cost " + phrase.List(foreign, "and") + ", which no total in dollars includes)"
	}
	commands := map[string]stage.Name{"plan": stage.Propose, "update": stage.Propose, "review": stage.Review, "implement": stage.Apply, "verify": stage.Verify}
	dir := strings.TrimRight(l.ChangeDir, `/\`)
	return store.Entry{
		At: l.Timestamp, Action: store.WorkbenchEntry, Actor: phrase.Line(l.Agent, maxField),
		Change: phrase.Line(dir[strings.LastIndexAny(dir, `/\`)+1:], maxField),
		Stage:  cmp.Or(stage.Name(phrase.Line(l.Stage, maxField)), commands[l.Command]),
		Detail: detail,
		Facts:  store.FactsOf(facts),
	}
}

// isAgent is false for the names under which Workbench logs its own work.
func isAgent(name string) bool {
	return !slices.Contains([]string{"git-stage", "verify-checks", "chain", "supervisor"}, name)
}

// importedSpends dates a call by its start. One that never ended has spent what is not known.
func importedSpends(state *store.Store) ([]*store.Spend, error) {
	type call struct{ run, id, agent string }
	var spends []*store.Spend
	open := map[call][]*store.Spend{}
	err := eachImported(state, func(e store.Entry, facts importedFacts) {
		key := call{facts.RunID, facts.Call, e.Actor}
		spend := &store.Spend{At: e.At, RunID: facts.RunID, Change: e.Change, Stage: e.Stage, Agent: e.Actor}
		switch last := len(open[key]) - 1; {
		case !isAgent(e.Actor):
		case facts.Outcome == "started":
			spends, open[key] = append(spends, spend), append(open[key], spend)
		case facts.Spends && last >= 0:
			begun := open[key][last]
			begun.Change, begun.Stage = cmp.Or(e.Change, begun.Change), cmp.Or(e.Stage, begun.Stage)
			begun.Entry, begun.Usage, open[key] = e.Seq, facts.Usage, open[key][:last]
		case facts.Spends:
			spend.Entry, spend.Usage = e.Seq, facts.Usage
			spends = append(spends, spend)
		}
	})
	return spends, err
}

// eachImported goes by the time of the entries, as logs may be imported in any order.
func eachImported(state *store.Store, visit func(store.Entry, importedFacts)) error {
	entries, err := state.Audit(store.AuditFilter{Action: store.WorkbenchEntry})
	slices.SortFunc(entries, func(a, b store.Entry) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Seq, b.Seq)) })
	for _, entry := range entries {
		var facts importedFacts
		if err := json.Unmarshal([]byte(entry.Facts), &facts); err != nil {
			return fmt.Errorf("read audit entry %d: %w: check the log with `specdeck audit --verify`", entry.Seq, err)
		}
		visit(entry, facts)
	}
	return err
}
