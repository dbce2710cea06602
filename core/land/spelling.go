package land

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
)

// sameDocument overlooks what a formatter changes: spacing, and how the same Markdown is spelt.
func sameDocument(a, b string) bool {
	return slices.Equal(strings.Fields(a), strings.Fields(b)) || slices.Equal(rendered(a), rendered(b))
}

// rendered is only compared. It keeps comments and link definitions, which a page would not show.
func rendered(text string) []string {
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithInlineParsers(parser.DefaultInlineParsers()...))
	var out strings.Builder
	// A Builder takes all that it is given.
	_ = goldmark.New(goldmark.WithParser(blocks), goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(text), &out)
	return strings.Fields(strings.NewReplacer("<p>", " ", "</p>", " ", "<li>", "<li> ", "</li>", " </li>").Replace(out.String()))
}
