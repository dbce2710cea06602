package store

import (
	"specdeck/core/phrase"
	"specdeck/core/stage"
)

// Picks are what a person chose over the settings for a whole chain. An empty field follows the settings.
type Picks struct {
	Pause string `json:"pause,omitempty"`
	Agent string `json:"agent,omitempty"`
	Model string `json:"model,omitempty"`
	Land  bool   `json:"land"`
}

// Alone is what a person chose for one stage or one task. It must not spread to a chain.
type Alone struct {
	Stage stage.Name `json:"stage"`
	Task  string     `json:"task,omitempty"`
	Picks
}

// UnfinishedPicks returns those of a change's last chain, if that has ended without completing, or its landing has.
// The wish to land goes with the worktree, as another may have another base.
func (s *Store) UnfinishedPicks(change string) (Picks, error) {
	last, err := s.runs(selectRuns+` WHERE `+runOfChange+` AND progress -> 'picks' IS NOT NULL ORDER BY seq DESC LIMIT 1`, change)
	if len(last) == 0 || last[0].Live() {
		return Picks{}, err
	}
	if last[0].Ending.Outcome == Completed {
		latest, err := s.LatestRun(change)
		if last[0].Worktree != TreeOpen || err != nil || latest.Ending.Outcome == Completed {
			return Picks{}, err
		}
	}
	picks := *last[0].Progress.Picks
	picks.Land = picks.Land && last[0].Worktree == TreeOpen
	return picks, nil
}

// Flags are the words that ask for the same in a shell.
func (p Picks) Flags() (words []string) {
	for _, flag := range [][2]string{{"--pause", p.Pause}, {"--agent", p.Agent}, {"--model", p.Model}} {
		if flag[1] != "" {
			words = append(words, flag[0], phrase.ShellWord(flag[1]))
		}
	}
	if p.Land {
		words = append(words, "--land")
	}
	return words
}
