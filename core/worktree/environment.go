package worktree

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"specdeck/core/phrase"
	"specdeck/core/proc"
)

const programs = "PATH"

// searchPaths tell a toolchain where the code is. direnv, `npm run` and an active virtualenv point them into the checkout.
var searchPaths = []string{
	programs, "PYTHONPATH", "MYPYPATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "PIPENV_PIPFILE", "NODE_PATH", "GOWORK",
	"RUBYLIB", "BUNDLE_GEMFILE", "PERL5LIB", "CLASSPATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH",
}

// Redirect turns the search paths that lead into the user's checkout to the worktree, whose checks would otherwise pass on other code.
// What the worktree lacks is still found in the checkout.
func (g Grove) Redirect(t Tree, env []string) []string {
	env = slices.Clone(env)
	for i, variable := range env {
		if !slices.ContainsFunc(searchPaths, func(name string) bool { return proc.Sets(variable, name) }) {
			continue
		}
		name, value, _ := strings.Cut(variable, "=")
		entries := strings.Split(value, string(os.PathListSeparator))
		for j, entry := range entries {
			inner, inside := g.inCheckout(entry)
			switch own := filepath.Join(t.Path, inner); {
			case !inside:
			case proc.Sets(variable, programs): // a build may yet make that folder, or fill only a part of it
				entries[j] = own + string(os.PathListSeparator) + entry
			case exists(own):
				entries[j] = own
			}
		}
		env[i] = name + "=" + strings.Join(entries, string(os.PathListSeparator))
	}
	return env
}

// inCheckout gives a full path's name from the top of the user's checkout, unless it is in a worktree there.
func (g Grove) inCheckout(full string) (name string, inside bool) {
	if !filepath.IsAbs(full) {
		return "", false
	}
	full = resolved(full)
	name, err := filepath.Rel(g.Checkout.Top(), full)
	return name, err == nil && filepath.IsLocal(name) && !strings.HasPrefix(full, g.Folder()+string(filepath.Separator))
}

// StrayCode says so where the environment still leads a worktree's checks to the code in the user's checkout.
func (g Grove) StrayCode(t Tree) string {
	const risk = ", so its checks may run your checkout's code and not the agent's: "
	python := cmp.Or(os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"))
	if name, inside := g.inCheckout(python); (!inside || !exists(filepath.Join(t.Path, name))) && g.installedIn(python) {
		return "the active Python environment, " + python + ", has this project installed from your checkout" + risk + "have `setup` make one in the worktree, and the checks use that"
	}
	var lacking []string
	for _, entry := range filepath.SplitList(os.Getenv(programs)) {
		name, inside := g.inCheckout(entry)
		if inside && exists(entry) && !exists(filepath.Join(t.Path, name)) && (t.Exists() || !g.Checkout.Tracks(filepath.ToSlash(name))) {
			lacking = append(lacking, entry)
		}
	}
	if len(lacking) == 0 {
		return ""
	}
	return "your PATH leads to " + phrase.List(phrase.Few(lacking, 3), "and") + ", which the worktree lacks" + risk + "have `setup` make that there"
}

// installedIn reports whether a Python environment has an editable install of the user's checkout.
func (g Grove) installedIn(python string) bool {
	if python == "" {
		return false
	}
	files, naming := os.DirFS(python), regexp.MustCompile(`(?m)`+regexp.QuoteMeta(filepath.ToSlash(g.Checkout.Top()))+`(?:[/'"\r]|$)`)
	pointers, _ := doublestar.Glob(files, "{lib/python*,Lib}/site-packages/{*.pth,__editable__*.py}") // the pattern is sound
	return slices.ContainsFunc(pointers, func(name string) bool {
		text, _ := fs.ReadFile(files, name)
		return naming.MatchString(filepath.ToSlash(string(text)))
	})
}
