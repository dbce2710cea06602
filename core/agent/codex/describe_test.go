package codex

import "testing"

func TestALeaveForAnMCPServerCoversOneToolOrOneQuestion(t *testing.T) {
	for input, want := range map[string]string{
		`{"server":"notes","tool":"wipe","arguments":{"path":"a"}}`:             "uses of notes: wipe",
		`{"serverName":"notes","description":"Drop table orders?","schema":{}}`: `repeats of the question "Drop table orders?" of notes`,
		`{"command":"ls"}`: "",
	} {
		if asked, known := describe("", []byte(input), nil); asked.Class != want || known != (want != "") {
			t.Errorf("%s: covers %q, want %q", input, asked.Class, want)
		}
	}
}
