package store

import "specdeck/core/phrase"

// Picks are what a person chose over the settings for a whole chain. An empty field follows the settings.
type Picks struct {
	Pause string `json:"pause,omitempty"`
	Agent string `json:"agent,omitempty"`
	Model string `json:"model,omitempty"`
}

// Flags are the words that ask for the same in a shell.
func (p Picks) Flags() (words []string) {
	for _, flag := range [][2]string{{"--pause", p.Pause}, {"--agent", p.Agent}, {"--model", p.Model}} {
		if flag[1] != "" {
			words = append(words, flag[0], phrase.ShellWord(flag[1]))
		}
	}
	return words
}
