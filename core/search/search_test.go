package search_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"specdeck/core/search"
)

func marked(typed, text string) string {
	q := search.Parse(typed)
	text = "first line\r\n" + text
	read := func(string) (string, error) { return text, nil }
	hits := q.Find([]search.Item{{Kind: search.Spec, ID: "x", Documents: []search.Document{search.NewDocument("f", text)}, Read: read}})
	if len(hits) == 0 {
		return "no hit"
	}
	q.Quote(&hits[0])
	var out strings.Builder
	for _, snippet := range hits[0].Snippets {
		for _, piece := range snippet.Pieces {
			if piece.Match {
				piece.Text = "[" + piece.Text + "]"
			}
			out.WriteString(piece.Text)
		}
	}
	return out.String()
}

func TestWordsAreFoundAndMarkedInAnyScript(t *testing.T) {
	for _, c := range [][3]string{
		{"购物车", "用户可以清空购物车。", "用户可以清空[购物车]。"},
		{"清空　用户", "用户可以清空", "[用户]可以[清空]"},
		{"ＡＰＩ", "The api", "The [api]"},
		{"ｶｰﾄ", "カートに入れる", "[カート]に入れる"},
		{"cafe", "Un CAFE\u0301 noir", "Un [CAFE\u0301] noir"},
		{"STRASSE", "Die Straße", "Die [Straße]"},
		{"οδοσ", "ΟΔΟΣ και οδός", "[ΟΔΟΣ] και [οδός]"},
		{"КОРЗИНА", "İİİ корзина", "İİİ [корзина]"},
		{"장바구니", "장바구니를 비운다", "[장바구니]를 비운다"},
		{`"gift card"`, "a card, a gift", "no hit"},
		{`“gift card” a.b`, "a.b gift card", "[a.b] [gift card]"},
		{`"when one card"`, "- **WHEN** one `card` ends", "- **[WHEN** one `card]` ends"},
		{"必须立即退款", "系统必须**立即**退款。", "系统[必须**立即**退款]。"},
		{"orders retry", "`Order`s **Re**try", "`[Order`s] **[Re**try]"},
		{`"timeout: thirty"`, "**Timeout**: thirty", "**[Timeout**: thirty]"},
		{"**/*.go", "all **/*.go", "all **[/*.go]"},
		{`"00 ms"`, "in 1000 ms", "in 10[00 ms]"},
		{`"always signed"`, "__always__ signed", "__[always]__ [signed]"},
		{`"gift card"`, "a gift_card", "no hit"},
		{`"retries three"`, "> it retries\n> three times", "> it [retries]> [three] times"},
		{`"the policy says"`, "the [policy](a.md) says", "[the] [[policy]](a.md) [says]"},
		{"購物清單", "購物\n清單", "[購物][清單]"},
		{"user's", "the user’s", "the [user’s]"},
		{`"count > 5"`, "count > 5", "[count > 5]"},
		{`"count > 5"`, "count 5", "no hit"},
		{"*.log", "console.log", "no hit"},
		{`"gift card"`, "keep the gift\r\n  card", "keep the [gift][card]"},
		{`"gift card"`, "a giftcard", "no hit"},
		{"محمد الاقصى", "مُحَمَّد الأقصى", "[مُحَمَّد] [الأقصى]"},
		{"lodz orsted", "Łódź, Ørsted", "[Łódź], [Ørsted]"},
		{"gift refund", "a gift", "no hit"},
		{"\u0301", "anything", "no hit"},
		{"needle", strings.Repeat("x", 300) + "needle" + strings.Repeat("y", 300), "…" + strings.Repeat("x", 50) + "[needle]" + strings.Repeat("y", 134) + "…"},
	} {
		if got := marked(c[0], c[1]); got != c[2] {
			t.Errorf("%q in %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestMarkingKeepsAShortLineWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.StringN(0, 100, -1).Draw(t, "line")
		var out strings.Builder
		for _, piece := range search.Parse(rapid.StringN(0, 2, -1).Draw(t, "typed")).Mark(line) {
			out.WriteString(piece.Text)
		}
		if out.String() != line {
			t.Fatalf("got %q", out.String())
		}
	})
}
