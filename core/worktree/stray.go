package worktree

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/phrase"
)

const strayRisk = ", so its checks may run your checkout's code and not the agent's: "

// StrayCode says so where something still leads a worktree's checks to the code in the user's checkout.
func (g Grove) StrayCode(t Tree) string {
	return cmp.Or(g.strayPython(t), g.strayPrograms(t), g.strayFromAbove(t))
}

// RepointedPython says so where a setup or an agent has installed a worktree in a Python that the user has too.
func (g Grove) RepointedPython() string {
	python := g.editablePython()
	if owner, _, _ := g.inAnyCheckout(python.folder); python.tree == "" || owner != "" {
		return ""
	}
	return "the Python in " + python.folder + " now has this project installed from the worktree " + python.tree +
		", which a landing removes: install it again from your checkout, and have `setup` make a " + ownPython + " in each worktree"
}

// RepointsPython says so where a setup would install the worktree in the place of the user's checkout.
func (g Grove) RepointsPython(setup string) string {
	if !strings.Contains(setup, "pip install") || strings.Contains(setup, "venv") {
		return ""
	}
	if python := g.editablePython(); python.folder != "" {
		return "its setup may install the worktree over your checkout in " + python.folder + ": begin it with `python3 -m venv " + ownPython + " &&`"
	}
	return ""
}

// has reports whether a worktree has a path from the top, or will once it is made.
func (g Grove) has(t Tree, name string) bool {
	return exists(filepath.Join(t.Path, name)) || !t.Exists() && g.Checkout.Tracks(filepath.ToSlash(name))
}

func (g Grove) strayPython(t Tree) string {
	python := g.editablePython()
	if t.holds(python.folder) {
		return ""
	}
	name, inside := g.inCheckout(python.folder)
	turned := !python.hooked && !slices.ContainsFunc(python.sources, func(source string) bool { return !g.has(t, source) })
	if python.tree != "" && !turned && !g.has(t, path.Join(g.Checkout.Prefix, ownPython)) {
		return "the Python in " + python.folder + " imports from the worktree that was last installed in it, so the checks may run another change's code: have `setup` make a " + ownPython + " in the worktree"
	}
	if turned || inside && g.has(t, name) || g.has(t, path.Join(g.Checkout.Prefix, ownPython)) {
		return ""
	}
	return "the Python in " + python.folder + " has this project installed from your checkout" + strayRisk + "have `setup` make a " + ownPython + " in the worktree"
}

func (g Grove) strayPrograms(t Tree) string {
	python := g.editablePython().folder // which is seen to
	lacking := slices.DeleteFunc(filepath.SplitList(os.Getenv(programs)), func(entry string) bool {
		name, inside := g.inCheckout(entry)
		return !inside || !exists(entry) || g.has(t, name) || filepath.Dir(entry) == python
	})
	if len(lacking) == 0 {
		return ""
	}
	return "your PATH leads to " + phrase.List(phrase.Few(lacking, 3), "and") + ", which the worktree lacks" + strayRisk + "have `setup` make that there"
}

// strayFromAbove is for what node and go look for in every folder up to the root.
func (g Grove) strayFromAbove(t Tree) string {
	const modules, workspace = "node_modules", "go.work"
	own := func(name string) bool { return g.has(t, name) || g.has(t, path.Join(g.Checkout.Prefix, name)) }
	for dir := filepath.Dir(t.Path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		switch {
		case dir == g.Checkout.Top() && !g.isHome() && exists(filepath.Join(dir, modules)) && !own(modules):
			return "the worktree lies below your checkout's " + modules + ", and has none" + strayRisk + "have `setup` install them there"
		case exists(filepath.Join(dir, workspace)) && os.Getenv("GOWORK") == "" && own("go.mod") && !own(workspace):
			return "the worktree lies below " + filepath.Join(dir, workspace) + strayRisk + "set another worktreeRoot, or begin them with GOWORK=off"
		}
	}
	return ""
}
