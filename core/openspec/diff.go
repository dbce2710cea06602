package openspec

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff is the update as a unified diff, or "" if the file stays as it is.
func (u SpecUpdate) Diff() string {
	from, to := "a/"+SpecPath(u.ID), "b/"+SpecPath(u.ID)
	if u.Created {
		from = "/dev/null"
	}
	if u.Retired {
		to = "/dev/null"
	}
	return strings.ToValidUTF8(udiff.Unified(from, to, u.Before, u.After), "\uFFFD")
}
