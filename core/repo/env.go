package repo

import "os"

// LeaveOuterGit drops the variables with which git points its hooks at one checkout, its index and its commit.
// Every git, agent and check would otherwise work on those, whichever worktree it was started in.
func LeaveOuterGit() {
	if os.Getenv("GIT_INDEX_FILE") != "" && os.Getenv("GIT_AUTHOR_DATE") != "" { // so the author is that commit's
		for _, part := range []string{"NAME", "EMAIL"} {
			_ = os.Unsetenv("GIT_AUTHOR_" + part)
			if own := os.Getenv("GIT_COMMITTER_" + part); own != "" {
				_ = os.Setenv("GIT_AUTHOR_"+part, own)
			}
		}
	}
	for _, name := range []string{
		"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_PREFIX", "GIT_INDEX_FILE", "GIT_AUTHOR_DATE",
		"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
	} {
		_ = os.Unsetenv(name) // it fails only for an invalid name
	}
}
