package repo

import "os"

// Init makes dir a repository of its own, on the branch main.
func Init(dir string) (Checkout, error) {
	if _, err := (Checkout{Dir: dir}).git(nil, "init", "--quiet", "--initial-branch=main", "--template="); err != nil {
		return Checkout{}, err
	}
	return Open(dir)
}

// Commit describes a commit that specdeck makes in a scratch repository.
type Commit struct {
	Message, Author, Email, Date string
}

// CommitScratch commits every file, without the user's hooks, signing or identity.
func (c Checkout) CommitScratch(commit Commit) error {
	env := []string{"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"} // git knows that name on every system
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		env = append(env, role+"NAME="+commit.Author, role+"EMAIL="+commit.Email, role+"DATE="+commit.Date)
	}
	if _, err := c.git(env, "add", "--all", "--force"); err != nil {
		return err
	}
	_, err := c.git(env, "commit", "--quiet", "--message", commit.Message)
	return err
}

// Isolate lets a scratch repository take commits without the user's hooks, signing or identity.
func (c Checkout) Isolate(name, email string) (err error) {
	for _, setting := range [][2]string{
		{"author.name", name}, {"author.email", email}, {"committer.name", name}, {"committer.email", email},
		{"commit.gpgSign", "false"}, {"core.hooksPath", os.DevNull},
	} {
		if err == nil {
			_, err = c.git(nil, "config", setting[0], setting[1])
		}
	}
	return err
}
