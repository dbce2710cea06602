package worktree

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"specdeck/core/proc"
)

const (
	programs = "PATH"
	listMark = string(os.PathListSeparator)
)

// searchPaths tell a toolchain where the code is. direnv, `npm run` and an active virtualenv point them into the checkout.
var searchPaths = []string{
	programs, "PYTHONPATH", "MYPYPATH", "VIRTUAL_ENV", "PIPENV_PIPFILE", "NODE_PATH", "GOWORK",
	"RUBYLIB", "BUNDLE_GEMFILE", "PERL5LIB", "CLASSPATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH",
}

// Environment fits env to a worktree, whose checks would otherwise pass on other code, and whose setup would install over the user's.
func (g Grove) Environment(t Tree, env []string) []string {
	kept := slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		_, folder, _ := strings.Cut(variable, "=")
		return setsOneOf(variable, activePythons) && g.isCheckoutsPython(folder) && !t.holds(folder)
	})
	return append(kept, g.Redirected(t, env)...)
}

// Redirected gives the variables that differ there. What the worktree lacks is still found in the checkout.
func (g Grove) Redirected(t Tree, env []string) (turned []string) {
	var pythonPath []string
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		now := value
		switch {
		case setsOneOf(variable, searchPaths):
			now = g.turn(t, value, proc.Sets(variable, programs))
		case proc.Sets(variable, "UV_PROJECT_ENVIRONMENT") && filepath.IsAbs(value):
			now = filepath.Join(t.Checkout.Dir, ownPython)
		}
		if proc.Sets(variable, "PYTHONPATH") && now != "" {
			pythonPath = []string{now}
		}
		if now != value {
			turned = append(turned, name+"="+now)
		}
	}
	if sources := g.sourcesIn(t); len(sources) > 0 {
		turned = append(turned, "PYTHONPATH="+strings.Join(append(pythonPath, sources...), listMark))
	}
	if sharesCargoBuilds() { // cargo would take another checkout's build for this one's
		turned = append(turned, "CARGO_TARGET_DIR="+filepath.Join(t.Checkout.GitDir, "specdeck-cargo")) // which no commit takes
	}
	return turned
}

// turn leads a search path to the worktree. For programs it only adds folders, as a build may yet make one, or fill a part of it.
func (g Grove) turn(t Tree, list string, ofPrograms bool) string {
	entries := strings.Split(list, listMark)
	for i, entry := range entries {
		name, inside := g.inCheckout(entry)
		switch own := filepath.Join(t.Path, name); {
		case inside && ofPrograms:
			entries[i] = own + listMark + entry
		case inside && exists(own):
			entries[i] = own
		}
	}
	if ofPrograms && g.usesCheckoutsPython() {
		scripts := "bin"
		if runtime.GOOS == "windows" {
			scripts = "Scripts"
		}
		entries = slices.Insert(entries, 0, filepath.Join(t.Checkout.Dir, ownPython, scripts))
	}
	return strings.Join(entries, listMark)
}

func setsOneOf(variable string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return proc.Sets(variable, name) })
}

// inCheckout gives a full path's name from the top of the user's checkout, unless it is in a worktree there.
func (g Grove) inCheckout(full string) (name string, inside bool) {
	if !filepath.IsAbs(full) || g.isHome() {
		return "", false
	}
	full = resolved(full)
	name, err := filepath.Rel(g.Checkout.Top(), full)
	return name, err == nil && filepath.IsLocal(name) && !strings.HasPrefix(full, g.Folder()+string(filepath.Separator))
}

// inAnyCheckout is inCheckout, but also takes a path in a worktree, whose name it then gives.
func (g Grove) inAnyCheckout(full string) (tree, name string, inside bool) {
	if !filepath.IsAbs(full) {
		return "", "", false
	}
	if rest, is := strings.CutPrefix(resolved(full), g.Folder()+string(filepath.Separator)); is {
		tree, name, _ = strings.Cut(rest, string(filepath.Separator))
		return tree, filepath.Clean(name), true
	}
	name, inside = g.inCheckout(full)
	return "", name, inside
}

func (t Tree) holds(full string) bool {
	return filepath.IsAbs(full) && strings.HasPrefix(resolved(full), resolved(t.Path)+string(filepath.Separator))
}

// isHome is for a repository of dotfiles, below which lies all that its user has installed.
func (g Grove) isHome() bool {
	home, err := os.UserHomeDir()
	return err == nil && resolved(home) == g.Checkout.Top()
}

func sharesCargoBuilds() bool {
	var config struct {
		Build struct {
			Folder string `toml:"target-dir"`
		}
	}
	home, _ := os.UserHomeDir()
	_, _ = toml.DecodeFile(filepath.Join(cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo")), "config.toml"), &config) // most have none
	return config.Build.Folder != "" || filepath.IsAbs(os.Getenv("CARGO_TARGET_DIR")) || filepath.IsAbs(os.Getenv("CARGO_BUILD_TARGET_DIR"))
}
