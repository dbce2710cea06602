package run

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/stage"
)

// watchCheckout is called before a stage. The function that it returns warns of what happened in the user's checkout that
// the guard does not hold, as it may have been their own doing.
func (a *attempt) watchCheckout() func(after repo.Snapshot) {
	if a.site.Tree != nil || !a.turn.stage.UsesAgent() {
		return func(repo.Snapshot) {}
	}
	checkout, name := a.site.Checkout, a.turn.stage
	head, warnOfMoved := checkout.Head(), a.watchIgnored()
	var uncommitted []repo.FileChange
	if name == mender(name) {
		uncommitted, _ = checkout.Compare(checkout.Committed(), cmp.Or(a.base, a.before.Whole)) // the guard reports a git that fails
	}
	return func(after repo.Snapshot) {
		changed, _ := checkout.Compare(a.before.Whole, after)
		a.warnOfWiped(a.wiped(uncommitted, changed))
		a.warnOfUnjudged(changed)
		warnOfMoved(changed)
		if head != "" && checkout.Has(head) && !checkout.Contains("HEAD", head) {
			a.warn(name, fmt.Sprintf("your commit %.8s was amended, rebased or reset during %s. If that was not you, `git reflog` still has it", head, name))
		}
	}
}

// wiped lists the files in which a stage has taken away all that the user had not committed, as a reset or a clean does.
func (a *attempt) wiped(uncommitted, changed []repo.FileChange) (paths []string) {
	checkout, written, mine := a.site.Checkout, map[repo.Version]bool{}, map[string]repo.FileChange{}
	for _, f := range uncommitted {
		if f.New != "" && !within(a.change, strings.TrimPrefix(f.Path, checkout.Prefix+"/")) {
			mine[f.Path] = f
		}
	}
	for _, f := range changed {
		written[f.New] = true
	}
	for _, f := range changed {
		edit, is := mine[f.Path]
		if !is || edit.New != f.Old || written[f.Old] { // or it was only moved
			continue
		}
		if f.New == edit.Old || f.New == "" {
			paths = append(paths, f.Path)
		} else if kept, added := checkout.LinesKept(edit, f.New); kept == 0 && added > 0 {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

func (a *attempt) warnOfWiped(paths []string) {
	name, concerns := a.turn.stage, a.site.Keeper().Concerns(a.change.Name)
	warn := func(paths []string, remedy string) {
		if len(paths) > 0 {
			a.warn(name, fmt.Sprintf("%s took away what you had not committed in %s. %s", name, phrase.List(phrase.Few(paths, 5), "and"), remedy))
		}
	}
	others := slices.DeleteFunc(slices.Clone(paths), concerns) // which a rollback leaves alone
	warn(slices.DeleteFunc(paths, func(file string) bool { return !concerns(file) }),
		phrase.Command("specdeck rollback %s --to %s", a.ID(), string(name))+" brings that back, and undoes the run's work")
	warn(others, a.restoreCommand(others...)+" brings that back")
}

// restoreCommand puts files back as they were before the stage, from wherever in the checkout it is run.
func (a *attempt) restoreCommand(paths ...string) string {
	words := []string{fmt.Sprintf("%.12s", a.before.Whole)}
	for _, name := range paths {
		words = append(words, ":/"+name)
	}
	return phrase.Command("git restore --overlay --source %s --"+strings.Repeat(" %s", len(paths)), words...)
}

// warnOfUnjudged names edits that are in no diff which a reviewer is shown.
func (a *attempt) warnOfUnjudged(changed []repo.FileChange) {
	name, prefix := a.turn.stage, a.site.Checkout.Prefix
	archive := path.Join(prefix, openspec.ChangeDir("archive"))
	var filed, code []string
	for _, f := range changed {
		if strings.HasPrefix(f.Path, archive+"/") && f.Old != "" {
			filed = append(filed, f.Path)
		} else if !strings.HasPrefix(f.Path, path.Join(prefix, "openspec")+"/") && name == stage.Propose && a.base == "" {
			code = append(code, f.Path)
		}
	}
	if len(filed) > 0 {
		a.warn(name, fmt.Sprintf("the archive was edited during %s, in %s. If that was not you, %s takes it back", name, phrase.List(phrase.Few(filed, 3), "and"), a.restoreCommand(archive)))
	}
	if len(code) > 0 {
		a.warn(name, "propose is for the plan, so no reviewer is shown what was edited during it in "+phrase.List(phrase.Few(code, 5), "and")+". If that was not you, look at it")
	}
}
