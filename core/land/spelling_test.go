package land

import "testing"

func TestOnlyAFormattersEditsLeaveADocumentTheSame(t *testing.T) {
	for _, c := range []struct {
		before, after string
		same          bool
	}{
		{"* a\n* b\n", "- a\n\n- b\n", true},
		{"It is *so* and __so__.\n", "It is _so_\nand **so**.\r\n", true},
		{"|a|b|\n|-|-|\n|1|2|\n", "| a   | b   |\n| --- | --- |\n| 1   | 2   |\n", true},
		{"It is -5.\n", "It is 5.\n", false},
		{"It is `a * b`.\n", "It is `a + b`.\n", false},
		{"A.\n", "A.\n\n<!-- why -->\n", false},
		{"A.\n", "A.\n\n[//]: # (why)\n", false},
		{"[a](one)\n", "[a](two)\n", false},
	} {
		if got := sameDocument(c.before, c.after); got != c.same {
			t.Errorf("sameDocument(%q, %q) = %t", c.before, c.after, got)
		}
	}
}
