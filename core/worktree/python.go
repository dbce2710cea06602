package worktree

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const ownPython = ".venv"

var activePythons = []string{"VIRTUAL_ENV", "CONDA_PREFIX"}

// editable is a Python environment that imports from the user's checkout, or from a worktree of it.
type editable struct {
	folder  string
	sources []string // from the top: the folders that it adds to its search path
	tree    string   // the worktree that has been installed in the checkout's place, if one has
	hooked  bool     // it finds packages by code of its own, which names no such folder
}

// editablePython is the one that a check would find, if there is one.
func (g Grove) editablePython() editable {
	folders := []string{os.Getenv(activePythons[0]), os.Getenv(activePythons[1])}
	if program, err := exec.LookPath("python3"); err == nil {
		folders = append(folders, filepath.Dir(filepath.Dir(program)))
	}
	for _, folder := range folders {
		if found := g.editableIn(folder); found.folder != "" {
			return found
		}
	}
	return editable{}
}

func (g Grove) editableIn(folder string) (found editable) {
	if folder == "" || g.isHome() {
		return found
	}
	quoted := func(dir string) string { return regexp.QuoteMeta(filepath.ToSlash(dir)) }
	files, naming := os.DirFS(folder), regexp.MustCompile(`(`+quoted(g.Folder())+`/[^/'"]+|`+quoted(g.Checkout.Top())+`)[/'"]`)
	pointers, _ := doublestar.Glob(files, "{lib/python*,Lib}/site-packages/{*.pth,__editable__*.py}") // the pattern is sound
	for _, pointer := range pointers {
		text, _ := fs.ReadFile(files, pointer)
		for line := range strings.Lines(string(text)) {
			if tree, name, inside := g.inAnyCheckout(strings.TrimSpace(line)); inside && path.Ext(pointer) == ".pth" {
				found.folder, found.tree, found.sources = folder, cmp.Or(found.tree, tree), append(found.sources, name)
			} else if named := naming.FindStringSubmatch(filepath.ToSlash(strings.ReplaceAll(line, `\\`, `\`))); named != nil && path.Ext(pointer) == ".py" {
				tree, _, _ := g.inAnyCheckout(filepath.FromSlash(named[1]))
				found.folder, found.tree, found.hooked = folder, cmp.Or(found.tree, tree), true
			}
		}
	}
	return found
}

func (g Grove) isCheckoutsPython(folder string) bool {
	_, inside := g.inCheckout(folder)
	return inside || g.editableIn(folder).folder != ""
}

// isVirtualenvsProgram takes a path from the top. Such a program names its own Python by its full path.
func (g Grove) isVirtualenvsProgram(name string) bool {
	folder := path.Dir(name)
	return slices.Contains([]string{"bin", "Scripts"}, path.Base(folder)) && exists(filepath.Join(g.Checkout.Top(), path.Dir(folder), "pyvenv.cfg"))
}

func (g Grove) usesCheckoutsPython() bool {
	return g.editablePython().folder != "" || slices.ContainsFunc(activePythons, func(name string) bool { return g.isCheckoutsPython(os.Getenv(name)) })
}

// sourcesIn lists the worktree's own of the folders that an editable install imports from.
func (g Grove) sourcesIn(t Tree) (folders []string) {
	for _, name := range g.editablePython().sources {
		if own := filepath.Join(t.Path, name); exists(own) {
			folders = append(folders, own)
		}
	}
	return folders
}
