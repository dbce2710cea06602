// Package static embeds the style sheets, the one script of our own, and htmx 4.0.1 with its SSE extension.
package static

import "embed"

// Files is served under /static/.
//
//go:embed *.css app.js icon.svg vendor
var Files embed.FS
