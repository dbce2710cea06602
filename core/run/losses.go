package run

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"specdeck/core/gate"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// watchCheckout is called before a stage, and the function that it returns after it.
func (a *attempt) watchCheckout() func() {
	if a.site.Tree != nil || !a.turn.stage.UsesAgent() {
		return func() {}
	}
	warnOfMoved := a.watchIgnored()
	return func() {
		l := a.site.lossesOf(a.change.Name, a.row, a.survey)
		for _, warning := range l.warnings() {
			a.warn(a.turn.stage, warning)
		}
		warnOfMoved(l.changed)
	}
}

// losses is what an attempt did in the user's checkout that the guard does not hold, as it may have been their own doing.
// It goes by what is stored, so that it can be told of a run that was killed.
type losses struct {
	site         Site
	attempt      store.Attempt
	change, head string
	changed      []repo.FileChange
}

func (s Site) lossesOf(change string, a store.Attempt, before gate.Survey) losses {
	changed, _ := s.Checkout.Compare(repo.Snapshot(a.Before), repo.Snapshot(a.After)) // the guard reports a git that fails
	return losses{site: s, attempt: a, change: change, head: before.Head, changed: changed}
}

func (l losses) warnings() []string {
	warnings := slices.Concat(l.ofWiped(), l.ofUnjudged())
	if checkout := l.site.Checkout; l.head != "" && checkout.Has(l.head) && !checkout.Contains("HEAD", l.head) {
		warnings = append(warnings, fmt.Sprintf("your commit %.8s was amended, rebased or reset %s. If that was not you, `git reflog` still has it", l.head, l.attempt.During()))
	}
	return warnings
}

// wiped lists the files in which a stage has taken away all that the user had not committed, as a reset or a clean does.
func (l losses) wiped() (paths []string) {
	checkout, keeper, written, mine := l.site.Checkout, l.site.Keeper(), map[repo.Version]bool{}, map[string]repo.FileChange{}
	uncommitted, _ := checkout.Compare(repo.Snapshot(l.head), repo.Snapshot(cmp.Or(l.attempt.Base, l.attempt.Before))) // the guard reports a git that fails
	for _, f := range uncommitted {
		if f.New != "" && !keeper.IsOwn(l.change, f.Path) {
			mine[f.Path] = f
		}
	}
	for _, f := range l.changed {
		written[f.New] = true
	}
	for _, f := range l.changed {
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

func (l losses) ofWiped() (warnings []string) {
	name, concerns := l.attempt.Stage, l.site.Keeper().Concerns(l.change)
	if name != mender(name) {
		return nil
	}
	paths := l.wiped()
	if len(paths) > 0 && l.attempt.Vanished() { // a rollback would take your later edits too
		return []string{fmt.Sprintf("what you had not committed in %s was taken away %s. If that was not you, %s brings it back",
			phrase.List(phrase.Few(paths, 5), "and"), l.attempt.During(), l.restoreCommand(paths...))}
	}
	warn := func(paths []string, remedy string) {
		if len(paths) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s took away what you had not committed in %s. %s", name, phrase.List(phrase.Few(paths, 5), "and"), remedy))
		}
	}
	others := slices.DeleteFunc(slices.Clone(paths), concerns) // which a rollback leaves alone
	warn(slices.DeleteFunc(paths, func(file string) bool { return !concerns(file) }),
		phrase.Command("specdeck rollback %s --to %s", l.attempt.RunID, string(name))+" brings that back, and undoes the run's work")
	warn(others, l.restoreCommand(others...)+" brings that back")
	return warnings
}

// restoreCommand puts files back as they were before the stage, from wherever in the checkout it is run.
func (l losses) restoreCommand(paths ...string) string {
	words := []string{fmt.Sprintf("%.12s", l.attempt.Before)}
	for _, name := range paths {
		words = append(words, ":/"+name)
	}
	return phrase.Command("git restore --overlay --source %s --"+strings.Repeat(" %s", len(paths)), words...)
}

// ofUnjudged names edits that are in no diff which a reviewer is shown.
func (l losses) ofUnjudged() (warnings []string) {
	name, prefix := l.attempt.Stage, l.site.Checkout.Prefix
	archive := path.Join(prefix, openspec.ChangeDir("archive"))
	var filed, code []string
	for _, f := range l.changed {
		if strings.HasPrefix(f.Path, archive+"/") && f.Old != "" {
			filed = append(filed, f.Path)
		} else if !strings.HasPrefix(f.Path, path.Join(prefix, "openspec")+"/") && name == stage.Propose && l.attempt.Base == "" {
			code = append(code, f.Path)
		}
	}
	if len(filed) > 0 {
		warnings = append(warnings, fmt.Sprintf("the archive was edited %s, in %s. If that was not you, %s takes it back", l.attempt.During(), phrase.List(phrase.Few(filed, 3), "and"), l.restoreCommand(archive)))
	}
	if len(code) > 0 {
		warnings = append(warnings, "propose is for the plan, so no reviewer is shown what was edited in "+phrase.List(phrase.Few(code, 5), "and")+" "+l.attempt.During()+". If that was not you, look at it")
	}
	return warnings
}
