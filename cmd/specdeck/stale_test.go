package main_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestGitTellsThatABlockIsStale(t *testing.T) {
	const delta = "openspec/changes/greet/specs/loans/spec.md"
	p := newProject(t)
	p.finishTasks("greet")
	p.write(loansSpec, loans(7))
	p.commit("Lend for a week")
	p.write(delta, "## MODIFIED Requirements\n\n"+loanRequirement(7)+"- **AND** it is free\n")
	p.commit("Propose free loans")
	p.expect(0, "archive", "greet", "--dry-run")

	// No archive tells of this edit, and a later touch to the block does not hide it.
	p.write(loansSpec, loans(21))
	p.commit("Lend for three weeks")
	p.write(delta, strings.Replace(p.read(delta), "it is free", "it costs nothing", 1))
	p.commit("Reword")
	out := p.expect(1, "archive", "greet")
	contains(t, out, "[stale-modified]")
	find(t, `(lend for 7 days\. +\| .*lend for 21 days\. +\| .*lend for 7 days\.)`, out)
	contains(t, p.expect(0, "validate"), `"archivable": false`, `"base": "### Requirement: Loan period`)
	contains(t, p.serve().get(http.StatusOK, "/changes/greet"), "Base: when the block was written", "<mark>The desk SHALL lend for 21 days.")

	p.write(delta, strings.Replace(p.read(delta), "7 days", "21 days", 1))
	p.expect(0, "archive", "greet")
	contains(t, p.read(loansSpec), "21 days", "it costs nothing")
}

func TestABlockIsStaleInEveryTimeZone(t *testing.T) {
	p := newProject(t)
	commitAt := func(date string) {
		p.extraEnv = []string{"GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date}
		p.commit("At " + date)
	}
	p.finishTasks("greet")
	p.write(loansSpec, loans(7))
	commitAt("2024-03-01T12:00:00+09:00")
	p.write(loansSpec, loans(21))
	commitAt("2024-03-20T08:00:00+09:00")
	p.write("openspec/changes/greet/.openspec.yaml", "schema: spec-driven\ncreated: 2024-03-20\n")
	p.write("openspec/changes/greet/specs/loans/spec.md", "## MODIFIED Requirements\n\n"+loanRequirement(7)+"- **AND** it is free\n")
	commitAt("2024-03-20T15:00:00+09:00")
	for _, zone := range []string{"Asia/Tokyo", "UTC", "America/Los_Angeles"} {
		p.extraEnv = []string{"TZ=" + zone}
		contains(t, p.expect(1, "archive", "greet", "--dry-run"), "[stale-modified]")
	}
}

func TestAnOlderEditMakesABlockStaleOnlyIfItsAuthorPulledThatLater(t *testing.T) {
	t.Parallel()
	const before, after = "2024-03-04T09:00:00Z", "2024-03-05T15:00:00Z"
	for name, c := range map[string]struct {
		pulled, author string
		stale          bool
	}{
		"pulled later":           {after, "user", true},
		"pulled that day":        {"2024-03-05T09:00:00Z", "user", true},
		"pulled the day before":  {before, "user", false},
		"someone else's to pull": {after, "other", false},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			at := func(date string) {
				p.extraEnv = []string{"GIT_COMMITTER_DATE=" + date, "GIT_AUTHOR_DATE=" + date, "TZ=UTC"}
			} // the reflog's too
			must(t, os.RemoveAll(p.dir+"/.git"))
			must(t, os.RemoveAll(p.dir+"/openspec/changes"))
			at("2024-03-01T12:00:00Z")
			p.git("init", "--quiet", "--initial-branch=main")
			p.write(loansSpec, loans(7))
			p.commit("Lend for a week")
			mine := p.at(p.ctl + "/mine")
			p.git("worktree", "add", "--quiet", "-b", "mine", mine.dir)
			at("2024-03-02T12:00:00Z")
			p.write(loansSpec, loans(21))
			p.commit("Lend for three weeks")
			at(c.pulled)
			p.git("-C", mine.dir, "merge", "--quiet", "main")
			at("2024-03-05T16:00:00Z")
			mine.addChange("greet", "created: 2024-03-05\n")
			mine.write("openspec/changes/greet/specs/loans/spec.md", "## MODIFIED Requirements\n\n"+loanRequirement(7)+"- **AND** it is free\n")
			p.git("-C", mine.dir, "add", "--all")
			p.git("-C", mine.dir, "commit", "--quiet", "--message", "Plan", "--date", "2024-03-05T12:00:00Z", "--author", "someone <"+c.author+"@example.invalid>")
			mine.extraEnv = []string{"TZ=UTC"}
			for _, place := range []string{"the checkout", "a worktree"} {
				out, _ := mine.command(binary, "archive", "greet", "--dry-run").CombinedOutput()
				equal(t, "stale in "+place, strings.Contains(string(out), "[stale-modified]"), c.stale)
				mine.expect(0, "worktree", "add", "greet")
			}
		})
	}
}

func TestABlockIsStaleThoughItsChangeWasBegunWhereItIsAlreadyTomorrow(t *testing.T) {
	p := newProject(t)
	p.write(loansSpec, loans(7))
	p.commit("Lend for a week")
	p.write(loansSpec, loans(21))
	p.commit("Lend for three weeks")
	p.addChange("greet", "created: "+time.Now().UTC().Add(14*time.Hour-10*time.Minute).Format(time.DateOnly)+"\n")
	p.finishTasks("greet")
	p.write("openspec/changes/greet/specs/loans/spec.md", "## MODIFIED Requirements\n\n"+loanRequirement(7)+"- **AND** it is free\n")
	p.extraEnv = []string{"TZ=Etc/GMT+12"}
	contains(t, p.expect(1, "archive", "greet"), "[stale-modified]")
}

func (p *project) becomeCutOff(filter string) {
	p.git("config", "uploadpack.allowFilter", "true")
	p.becomeClone("--filter=" + filter)
	p.git("remote", "set-url", "origin", p.dir+" gone")
}

func TestAStaleBlockIsHeldWhereGitHidesItsPast(t *testing.T) {
	for name, c := range map[string]struct {
		before, after func(p *project)
		finding       string
	}{
		"a shallow clone":                    {func(*project) {}, func(p *project) { p.becomeClone("--depth=1") }, "[cut-history]"},
		"a partial clone without its origin": {func(*project) {}, func(p *project) { p.becomeCutOff("blob:none") }, "[cut-history]"},
		"one without trees":                  {func(*project) {}, func(p *project) { p.becomeCutOff("tree:0") }, "[cut-history]"},
		"a link":                             {(*project).linkWorkspace, func(*project) {}, "[stale-modified]"},
	} {
		t.Run(name, func(t *testing.T) {
			const delta = "openspec/changes/greet/specs/loans/spec.md"
			p := newProject(t)
			c.before(p)
			p.finishTasks("greet")
			p.write(loansSpec, loans(7))
			p.write(delta, "## MODIFIED Requirements\n\n"+loanRequirement(7)+"- **AND** it is free\n")
			p.commit("Propose free loans")
			p.write(loansSpec, loans(21))
			p.commit("Lend for three weeks")
			c.after(p)
			contains(t, p.expect(1, "archive", "greet"), c.finding)
			p.gate(0)
			p.write(delta, strings.Replace(p.read(delta), "7 days", "21 days", 1))
			p.expect(0, "archive", "greet")
		})
	}
}

func TestAStaleBlockIsHeldAcrossARenameOrAMove(t *testing.T) {
	const change = changesFolder + "greet/"
	for name, move := range map[string]func(p *project) (workspace string){
		"the requirement": func(p *project) string {
			p.replace(loansSpec, "Loan period", "Term")
			p.replace(change+"specs/loans/spec.md", "Loan period", "Term")
			return "."
		},
		"the capability": func(p *project) string {
			p.git("mv", "openspec/specs/loans", "openspec/specs/lending")
			p.git("mv", change+"specs/loans", change+"specs/lending")
			return "."
		},
		"the workspace": func(p *project) string {
			p.write("app/README.md", "The app\n")
			p.git("mv", "openspec", "app")
			return "app"
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.finishTasks("greet")
			p.write(loansSpec, loans(7))
			p.write(change+"specs/loans/spec.md", "## MODIFIED Requirements\n\n"+loanRequirement(7)+"- **AND** it is free\n")
			p.commit("Propose free loans")
			p.write(loansSpec, loans(21))
			p.commit("Lend for three weeks")
			workspace := move(p)
			p.commit("Move it")
			contains(t, p.expect(1, "archive", "greet", "--cwd", workspace), "[stale-modified]")
		})
	}
}

func TestARemovedRequirementIsNotTakenForAnotherOnesPast(t *testing.T) {
	p := newProject(t)
	p.finishTasks("greet")
	p.write(loansSpec, strings.Replace(loans(7), "Loan period", "Trial period", 1))
	p.write(changesFolder+"greet/specs/loans/spec.md", "## MODIFIED Requirements\n\n"+loanRequirement(7))
	p.commit("Begin")
	p.write(loansSpec, "# Loans\n")
	p.commit("Drop the trial")
	p.write(loansSpec, loans(21))
	p.commit("Lend for three weeks")
	lacks(t, p.expect(0, "archive", "greet"), "[stale-modified]")
}

func (p *project) linkWorkspace() {
	p.git("mv", "openspec", "plans")
	must(p.t, os.Symlink("plans", filepath.Join(p.dir, "openspec")))
	p.commit("Keep the workspace elsewhere")
}

func TestALinkedWorkspaceIsRefusedAWorktreeAndKeepsItsOldArchivesOld(t *testing.T) {
	p := newProject(t)
	p.write("openspec/changes/archive/2025-01-01-old/tasks.md", "- [ ] Long forgotten\n")
	p.linkWorkspace()
	p.gate(0, "--base", "HEAD")
	contains(t, p.expect(2, "run", "greet", "--worktree", "--dry-run"), "does not follow the link")
	p.run(0)
	p.git("switch", "--quiet", "--create", "feature")
	p.commit("Greet")
	p.expect(0, "review", "--base", "main")
}

func TestArchivesTellThatABlockIsStaleWhereGitCannot(t *testing.T) {
	p := emptyProject(t)
	must(t, os.CopyFS(p.dir, os.DirFS("../../testdata/cases/stale-modified-overwrites")))
	contains(t, p.expect(1, "archive", "update-desk"), "[stale-modified]")
	p.git("init", "--quiet")
	p.git("commit", "--quiet", "--allow-empty", "--message", "Start")
	p.commit("Import everything at once")
	contains(t, p.expect(1, "archive", "update-desk"), "[stale-modified]")
}

func TestAStaleBlockIsHeldHoweverItReachesTheBranch(t *testing.T) {
	const delta, lock = "openspec/changes/greet/specs/loans/spec.md", "- **AND** a late member is locked out\n"
	for name, arrive := range map[string]func(p *project){
		"a merge":       func(p *project) { p.git("merge", "--quiet", "--no-edit", "feature") },
		"a rebase":      func(p *project) { p.git("rebase", "--quiet", "main", "feature") },
		"a squash":      func(p *project) { p.git("merge", "--quiet", "--squash", "feature"); p.commit("Squash") },
		"no commit yet": func(p *project) { p.git("merge", "--quiet", "--squash", "feature") },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.finishTasks("greet")
			p.write("openspec/changes/greet/.openspec.yaml", "schema: spec-driven\ncreated: "+time.Now().AddDate(0, 0, -1).Format(time.DateOnly)+"\n")
			p.write(loansSpec, loans(7))
			p.commit("Lend for a week")
			p.git("switch", "--quiet", "--create", "feature")
			p.write(delta, "## MODIFIED Requirements\n\n"+loanRequirement(9))
			p.commit("Lend for longer")
			p.git("switch", "--quiet", "main")
			p.write(loansSpec, loans(7)+lock)
			p.commit("Lock late members out")
			arrive(p)

			contains(t, p.expect(1, "archive", "greet"), "[stale-modified]")
			p.write(delta, p.read(delta)+lock)
			p.expect(0, "archive", "greet")
			equal(t, "the spec", p.read(loansSpec), loans(9)+lock)
		})
	}
}

func TestAPartialCloneThatCannotFollowAMoveHoldsTheBlock(t *testing.T) {
	const specs = changesFolder + "greet/specs/"
	p := newProject(t)
	p.finishTasks("greet")
	p.write(loansSpec, loans(7))
	p.write(specs+"loans/spec.md", "## MODIFIED Requirements\n\n"+loanRequirement(7)+"- **AND** it is free\n")
	p.commit("Propose free loans")
	p.git("mv", "openspec/specs/loans", "openspec/specs/lending")
	p.git("mv", specs+"loans", specs+"lending")
	p.write("openspec/specs/lending/spec.md", loans(21))
	p.commit("Lend for three weeks, under a new name")
	p.becomeCutOff("blob:none")
	contains(t, p.expect(1, "archive", "greet"), "[cut-history]")
}
