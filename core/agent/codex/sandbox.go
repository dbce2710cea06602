package codex

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"specdeck/core/agent"
)

const (
	readOnly       = "read-only"
	workspaceWrite = "workspace-write"
)

// sandbox names none where the user has a permission profile, as codex would drop that with all that it denies.
// Tests need to write, so only ReadOnly is read-only.
func sandbox(reach agent.Reach) []string {
	switch profile := ownProfile(); {
	case profile == "" && reach == agent.ReadOnly:
		return []string{"--sandbox", readOnly}
	case profile == "":
		return []string{"--sandbox", workspaceWrite}
	case reach == agent.ReadOnly:
		return []string{"-c", "default_permissions=specdeck-review",
			"-c", "permissions.specdeck-review.extends=" + profile, "-c", "permissions.specdeck-review.filesystem={':workspace_roots'={'.'='read'}}"}
	default:
		return []string{"-c", "default_permissions=" + profile}
	}
}

// ownProfile is the permission profile that the user has written and chosen, as a TOML string.
func ownProfile() string {
	var config struct {
		Profile string `toml:"default_permissions"`
	}
	home, _ := os.UserHomeDir()
	// Codex has its own words for a file that it cannot read.
	_, _ = toml.DecodeFile(filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "config.toml"), &config)
	if config.Profile == "" || strings.HasPrefix(config.Profile, ":") { // those that are built in deny nothing
		return ""
	}
	return fmt.Sprintf("%q", config.Profile)
}
