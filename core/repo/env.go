package repo

import "os"

// LeaveOuterGit drops the variables with which git points its hooks at one checkout and its index.
// Every git, agent and check would otherwise work on those, whichever worktree it was started in.
func LeaveOuterGit() {
	for _, name := range []string{
		"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_PREFIX", "GIT_INDEX_FILE",
		"GIT_AUTHOR_DATE", // of the commit that is being made
	} {
		_ = os.Unsetenv(name) // it fails only for an invalid name
	}
}
