package repo

import "strings"

// noPrompt makes git fail where it would ask for a password, which nobody is there to type.
var noPrompt = []string{"GIT_TERMINAL_PROMPT=0"}

// Remote is a repository that this one pushes to.
type Remote struct {
	Name string
	URL  string // a line for each address that a push goes to
}

// Remotes lists them, origin first.
func (c Checkout) Remotes() (all []Remote) {
	out, _ := c.git(nil, "remote")
	for name := range strings.FieldsSeq(out) {
		url, _ := c.git(nil, "remote", "get-url", "--push", "--all", "--", name)
		if all = append(all, Remote{name, url}); name == "origin" {
			all[0], all[len(all)-1] = all[len(all)-1], all[0]
		}
	}
	return all
}

func trackingRef(remote, branch string) string { return "refs/remotes/" + remote + "/" + branch }

// LastFetched is the commit that a branch of the remote is known to have been at, if any.
func (c Checkout) LastFetched(remote, branch string) string {
	commit, _ := c.Resolve(trackingRef(remote, branch)) // it has never been fetched
	return commit
}

// FetchCommit brings a commit here that no branch of the remote need have. A remote may refuse that.
func (c Checkout) FetchCommit(remote, commit string) error {
	if c.Has(commit) {
		return nil
	}
	_, err := c.git(noPrompt, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, commit)
	return err
}

// Unpushed lists the commits of a branch that a remote lacked when it was last fetched, and none if it never was.
func (c Checkout) Unpushed(remote, branch string) []string {
	commits, _ := c.Dropped(trackingRef(remote, branch), branchPrefix+branch)
	return commits
}

// Fetch returns the commit that a branch of the remote is at, and brings it here.
func (c Checkout) Fetch(remote, branch string) (string, error) {
	ref := trackingRef(remote, branch)
	if _, err := c.git(noPrompt, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, "+"+branchPrefix+branch+":"+ref); err != nil {
		return "", err
	}
	return c.Resolve(ref)
}

// Push moves a branch of the remote forwards to a commit. It never forces.
func (c Checkout) Push(remote, commit, branch string) error {
	_, err := c.git(noPrompt, "push", "--quiet", "--no-follow-tags", "--", remote, commit+":"+branchPrefix+branch)
	return err
}
