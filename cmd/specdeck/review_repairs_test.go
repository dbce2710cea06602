package main_test

import (
	"strings"
	"testing"
)

func TestAMendByHandThatAReviewPassesIsCommitted(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	p.write(globalSet, `{"maxStageAttempts": 1}`)
	p.write(projectSet, "checks: {test: ': > coverage.out'}\n")
	r := p.review(1, "--base", "main", "--fix")
	p.tree(r.Name).write("sum.sh", "sh three.sh\n")
	p.tree(r.Name).write("three.sh", "echo 3\n")
	p.expect(0, "run", r.Name)
	equal(t, "the repair", p.git("diff", "--name-only", "feature", r.Name), "coverage.out\nsum.sh\nthree.sh\n")
	p.expect(0, "land", r.Name)
}

func TestASetupThatMendsTheCommitsDoesNotPassThem(t *testing.T) {
	p := newProject(t)
	p.write("lock.txt", "fresh\r\n")
	p.write(projectSet, "setup: echo fresh > lock.txt\n")
	p.commit("Lock")
	contains(t, p.expect(1, "review", "--full"), "the setup or a hook edited lock.txt")
	equal(t, "the repair", p.git("show", p.review(0, "--full", "--fix").Branch+":lock.txt"), "fresh\n")
}

func TestWhatNoCommitWouldStoreBlocksNoReview(t *testing.T) {
	p := newProject(t)
	p.write("old.bat", "echo\r\n")
	p.write("sums.nb", "1 + 1\n")
	p.withLibrary("setup: git submodule update --init; echo o > lib/built.o; echo output >> sums.nb; cat old.bat > b; mv b old.bat\n")
	p.git("config", "filter.strip.clean", "sed /^output/d")
	p.write(".gitattributes", "*.nb filter=strip\n*.bat text eol=crlf\n")
	p.git("add", ".gitattributes")
	p.git("commit", "--quiet", "--message", "Add attributes")
	p.review(0, "--full")

	plantFault(p)
	p.write(projectSet, p.read(projectSet)+"checks: {test: 'echo output >> sums.nb'}\n")
	p.when("apply", "echo 'echo 3' > sum.sh")
	p.review(0, "--base", "main", "--fix")
}

func TestARepairLeavesTheChangesAlone(t *testing.T) {
	const ticks = "sed 's/\\[ \\]/[x]/' " + tasksFile + " > ticked; mv ticked " + tasksFile
	t.Run("beside its work", func(t *testing.T) {
		p := newProject(t)
		plantFault(p)
		p.when("apply", "echo 'echo 3' > sum.sh; "+ticks)
		r := p.review(0, "--base", "main", "--fix")
		equal(t, "repaired", p.git("diff", "--name-only", "feature", r.Branch), "sum.sh\n")
	})
	t.Run("in place of it", func(t *testing.T) {
		p := newProject(t)
		plantFault(p)
		p.when("apply", ticks)
		out := p.expect(1, "review", "--base", "main", "--fix")
		contains(t, out, "mend that yourself")
		contains(t, p.expect(2, "run", find(t, `(review-\w+)`, out), "--stage", "propose"), "has no plan")
	})
}

func TestAReviewAndItsBranchKnowOfEachOther(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	p.write(globalSet, `{"maxStageAttempts": 1}`)
	p.when("verify", finds("notes/greet/1.1.md", 1, ""))
	r := p.review(1, "--base", "main", "--head", "greet", "--fix")
	contains(t, p.expect(0, "land", "greet", "--dry-run"), r.Name[1:]+" repairs its branch")

	const behind = "has commits that this review lacks"
	lacks(t, p.expect(0, "run", r.Name, "--dry-run"), behind)
	p.tree("greet").write("notes/greet/1.1.md", "Mended.\n")
	p.tree("greet").commit("Mend it")
	contains(t, p.expect(0, "run", r.Name, "--dry-run"), behind)
}

func TestARepairHasTheFilesThatACheckMadeAndItNeeds(t *testing.T) {
	p := newProject(t)
	p.write("go.mod", "module shop\n")
	plantFault(p)
	p.write(projectSet, "checks: {stub: 'test -e three.sh || : > three.sh', tidy: 'echo require > go.mod; echo sum > go.sum'}\n")
	p.commit("Check")
	p.when("apply", `echo 'sh three.sh' > sum.sh; echo 'echo 3' > three.sh`)
	r := p.review(0, "--base", "main", "--fix")
	contains(t, strings.Join(r.Warnings, "\n"), "go.sum and three.sh. Any repair takes them along")
	p.expect(0, "land", r.Name)
	equal(t, "what has landed", p.read("three.sh")+p.read("go.mod")+p.read("go.sum"), "echo 3\nrequire\nsum\n")
}

func TestARepairThatOnlyACheckMakesHasItsNewFiles(t *testing.T) {
	p := newProject(t)
	p.write("go.mod", "module shop\n")
	p.write(projectSet, "checks: {tidy: 'echo require > go.mod; echo sum > go.sum'}\n")
	p.commit("Check")
	p.expect(0, "land", p.review(0, "--full", "--fix").Name)
	equal(t, "what has landed", p.read("go.mod")+p.read("go.sum"), "require\nsum\n")
}

func TestARepairHasWhatItsLastCheckMade(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	p.write(projectSet, "checks: {generate: 'test ! -e three.sh || echo sum > three.sum'}\n")
	p.commit("Check")
	p.when("apply", `echo 'sh three.sh' > sum.sh; echo 'echo 3' > three.sh`)
	r := p.review(0, "--base", "main", "--fix")
	contains(t, strings.Join(r.Warnings, "\n"), "three.sum. Any repair takes them along")
	p.expect(0, "land", r.Name)
	equal(t, "what has landed", p.read("three.sum"), "sum\n")
}

func TestAFileThatACheckRenamesIsCommittedWithTheRepair(t *testing.T) {
	p := newProject(t)
	p.write("old.txt", "generated\n")
	plantFault(p)
	p.write(projectSet, "checks: {generate: test ! -e old.txt || mv old.txt new.txt}\n")
	p.when("apply", `echo 'echo 3' > sum.sh`)
	r := p.review(0, "--base", "main", "--fix")
	equal(t, "the repair", p.git("diff", "--name-only", "--no-renames", "feature", r.Name), "new.txt\nold.txt\nsum.sh\n")
}

func TestARepairHasAllThatACheckDid(t *testing.T) {
	for name, c := range map[string]struct{ check, want string }{
		"a last CRLF":            {`printf 'one\\r\\ntwo\\r\\n' > openspec/old.txt`, "openspec/old.txt\n"},
		"a move under openspec/": {"test -e openspec/new.txt || mv openspec/old.txt openspec/new.txt", "openspec/new.txt\nopenspec/old.txt\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write("openspec/old.txt", "one\r\ntwo")
			p.write(projectSet, `checks: {mend: "`+c.check+"\"}\n")
			p.commit("Begin")
			equal(t, "the repair", p.git("diff", "--name-only", "--no-renames", "main", p.review(0, "--full", "--fix").Name), c.want)
		})
	}
}
