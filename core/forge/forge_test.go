package forge

import (
	"slices"
	"testing"
)

func TestVerdict(t *testing.T) {
	for _, c := range []struct {
		states []State
		want   State
	}{
		{nil, Skipped},
		{[]State{Skipped, Skipped}, Skipped},
		{[]State{Skipped, Passed}, Passed},
		{[]State{Passed, Pending, Skipped}, Pending},
		{[]State{Passed, Pending, Failed}, Failed},
	} {
		var checks Checks
		for _, state := range c.states {
			checks = append(checks, Check{"job", state})
		}
		if got := checks.Verdict(); got != c.want {
			t.Errorf("%v gives %s, want %s", c.states, got, c.want)
		}
	}
}

func TestNamed(t *testing.T) {
	got := Checks{{"lint", Failed}, {"build", Passed}, {"test", Failed}}.Named(Failed)
	if !slices.Equal(got, []string{"lint", "test"}) {
		t.Errorf("got %v", got)
	}
}

func TestADescriptionKeepsWhatPeopleWrote(t *testing.T) {
	const own = ownStart + "new" + ownEnd
	for body, want := range map[string]string{
		"By hand.": "By hand.\n\n" + own,
		"Above.\r\n" + startMark + "\r\nold " + endMark + "\r\nBelow.": "Above.\n\n" + own + "\r\nBelow.",
		ownStart + "old\nNotes.":                                   ownStart + "old\nNotes.\n\n" + own,
		ownStart + "old\nNotes.\n\n" + ownStart + "older" + ownEnd: ownStart + "old\nNotes.\n\n" + own,
	} {
		if got := withOwnPart(body, "new"); got != want {
			t.Errorf("%q\ngot  %q\nwant %q", body, got, want)
		}
	}
}
