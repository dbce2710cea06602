// Package migrations embeds the SQL that builds state.db.
// A migration only adds, since runs of an older binary outlive an upgrade. A released one is never edited.
package migrations

import "embed"

// Files holds the migrations in goose's format.
//
//go:embed *.sql
var Files embed.FS
