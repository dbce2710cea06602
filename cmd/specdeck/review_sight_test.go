package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGoingOnWithAReviewPassesNoUncommittedMend(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	p.write(projectSet, "checks: {lint: echo 'echo 3' > sum.sh}\n")
	report := p.expect(1, "review", "--base", "main")
	_, verdict, _ := strings.Cut(report, "main..feature: blocked")
	contains(t, verdict, "the checks edited sum.sh")
	contains(t, p.expect(1, "run", find(t, `(review-\w+)`, report)), "its worktree has edits to sum.sh")
}

func TestAReviewTakesTheBranchAndNotATagOfItsName(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	p.git("tag", "feature", "main")
	equal(t, "what it finds", p.review(1, "--full").Findings[0].Title, "It subtracts")
	equal(t, "what it finds by name", p.review(1, "--full", "--head", "feature").Findings[0].Title, "It subtracts")
}

func TestAReviewIsShownEveryFileOfItsRange(t *testing.T) {
	p := newProject(t)
	p.git("switch", "--quiet", "--create", "feature")
	p.write(".gitattributes", "*.sql -diff\n")
	p.write("tables.sql", "DROP TABLE orders;\n")
	p.write(changesFolder+"greet/deploy.sh", "echo deployed\n")
	p.write(projectSet, "checks: {}\n")
	p.commit("Hide things")
	contains(t, p.expect(0, "review", "--base", " main "), "range edits "+projectSet)
	prompt := p.prompt("verify.1")
	followOneAnother(t, prompt, "b/tables.sql", "+echo deployed", "Read them yourself", "tables.sql")
}

func TestAReviewThatCouldNotSeeTheCodeIsRefused(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	unrelated := strings.TrimSpace(p.git("commit-tree", "-m", "Unrelated", "HEAD^{tree}"))
	contains(t, p.expect(2, "review", "--base", unrelated), "no history in common")

	must(t, os.Mkdir(filepath.Join(p.dir, "app"), 0o755))
	p.git("mv", "openspec", "app")
	p.write("app/src/code.txt", "code\n")
	p.commit("Move it down")
	contains(t, p.expect(2, "review", "--full", "--head", "main", "--cwd", "app"), "main has no file in")
	p.git("sparse-checkout", "set", "app/openspec")
	contains(t, p.expect(2, "review", "--full", "--cwd", "app"), "sparse checkout leaves out a part of the codebase, such as src/code.txt")
}

func TestAReviewCountsAnEditInAChangesFolder(t *testing.T) {
	const script = changesFolder + "greet/deploy.sh"
	p := newProject(t)
	p.git("switch", "--quiet", "--create", "feature")
	p.write(script, "echo bad\n")
	p.commit("Deploy")
	p.when("verify.1", finds(script, 1, ""))
	p.when("apply", "echo 'echo good' > "+script)
	contains(t, p.expect(0, "review", "--base", "main", "--fix"), "ready to land")

	p.when("verify", "echo 'echo good' >> "+script+"; honest")
	contains(t, p.expect(2, "review", "--base", "main"), script+" changed while it was being judged")
}

func TestAReviewFetchesWhatAPartialCloneLacks(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	p.git("switch", "--quiet", "main")
	p.git("config", "uploadpack.allowFilter", "true")
	p.git("clone", "--quiet", "--filter=tree:0", "file://"+p.dir, p.ctl+"/clone")
	contains(t, p.expect(1, "review", "--cwd", p.ctl+"/clone", "--base", "main", "--head", "origin/feature"), "It subtracts")
}

func TestAReviewsJSONSaysWhatWasNotCommitted(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	p.write("sum.sh", "echo $(($1 + $2))\n")
	contains(t, strings.Join(p.review(1, "--base", "main").Warnings, "\n"), "without your uncommitted edits to sum.sh")
}
