package store

import "fmt"

// Filing is the facts of an archive's or a rejection's entries.
type Filing struct {
	Workspace string `json:"workspace"`
	// Branch is set in a change's own worktree, where the change lives on until it has landed.
	Branch string `json:"branch,omitempty"`
}

// closesChange selects the entries after which a name may be used again.
// Its first term is that of the index audit_filings, letter for letter. Its last leaves out an archive that is rolled back, until that is undone.
const closesChange = `action IN ('change-archived', 'change-rejected', 'change-landed')
	AND (action != 'change-archived' OR iif(json_valid(facts), facts ->> 'branch', NULL) IS NULL)
	AND (SELECT count(*) FROM rollbacks WHERE rollbacks.run_id = audit.run_id AND rollbacks.at >= audit.at AND instr(files, 'changes/archive/')) % 2 = 0`

// OpenFiling returns the start of an archive or rejection whose end is not recorded.
func (s *Store) OpenFiling() (Entry, bool, error) {
	last, err := collect(s.read, entryColumns, `SELECT `+auditColumnNames+` FROM audit WHERE action IN (?, ?, ?, ?) ORDER BY seq DESC LIMIT 1`,
		FilingStarted, ChangeArchived, ChangeRejected, FilingUndone)
	if err != nil {
		return Entry{}, false, fmt.Errorf("read the audit log: %w", err)
	}
	if len(last) == 0 {
		return Entry{}, false, nil
	}
	return last[0], last[0].Action == FilingStarted, nil
}
