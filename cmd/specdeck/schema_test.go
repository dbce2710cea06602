package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const leanSchema = "openspec/schemas/lean/schema.yaml"

// useLeanSchema gives greet a schema whose one document, plan.md, is yet to be written.
func (p *project) useLeanSchema() {
	p.write(leanSchema, "name: lean\nversion: 1\nartifacts:\n"+
		"  - {id: plan, generates: plan.md, description: The plan, template: plan.md, instruction: One line a step.}\n"+
		"apply: {requires: [plan], tracks: plan.md, instruction: Work from the top.}\n")
	p.write("openspec/schemas/lean/templates/plan.md", "- [ ] STEP\n")
	p.write(changesFolder+"greet/.openspec.yaml", "schema: lean\n")
}

const writePlan = `echo '- [ ] Say hello' > openspec/changes/greet/plan.md`

func TestACustomSchemaShapesThePrompts(t *testing.T) {
	p := newProject(t)
	p.useLeanSchema()
	p.when("propose", writePlan)
	stages, _ := p.run(0)

	equal(t, "stages", stages, "propose review apply verify archive")
	contains(t, p.prompt("propose.1"), "One line a step.", "- [ ] STEP")
	contains(t, p.prompt("apply.1"), "Work from the top.", "- #1 Say hello", "greet/plan.md.")
}

func TestNoRunGoesOnWithoutTheChangesSchema(t *testing.T) {
	p := newProject(t)
	p.useLeanSchema()
	contains(t, p.expect(2, "run", "greet", "--worktree", "--pause", "never"), leanSchema+", is not committed on main")
	p.write(leanSchema, "artifacts: [\n")
	contains(t, p.expect(2, "run", "greet", "--pause", "never"), `the schema "lean" is unusable`)
}

func TestAnAgentCannotChangeTheSchemaThatJudgesIt(t *testing.T) {
	for name, edit := range map[string]string{
		"an edit":  "echo '# easier' >> " + leanSchema,
		"a switch": "echo 'schema: spec-driven' > openspec/changes/greet/.openspec.yaml",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.useLeanSchema()
			p.commit("Keep it lean")
			p.when("propose", writePlan+"; "+edit)
			contains(t, p.expect(0, "run", "greet", "--worktree", "--stage", "propose"), "The guard has undone that")
			tree := p.tree("greet")
			equal(t, "the schema", tree.read(leanSchema)+tree.read(changesFolder+"greet/.openspec.yaml"), p.read(leanSchema)+"schema: lean\n")
		})
	}
}

func TestATemplatesTasksCountWhateverTheProjectsSchema(t *testing.T) {
	p := newProject(t)
	p.useLeanSchema()
	p.write("openspec/config.yaml", "schema: lean\n")
	p.expect(0, "new", "tokens", "--template", "aspnet-jwt-bearer-auth")
	contains(t, p.expect(0, "run", "tokens", "--dry-run", "--pause", "never"), "Enters at review")
}

func TestACapabilityThatGitIgnoresIsNotDropped(t *testing.T) {
	p := newProject(t)
	p.write(".gitignore", "**/logs/**\n")
	p.commit("Ignore the logs")
	p.addChange("logs-kept", "")
	p.git("add", "--all")
	specs := filepath.Join(p.dir, changesFolder, "logs-kept", "specs")
	must(t, os.Rename(filepath.Join(specs, "logs-kept"), filepath.Join(specs, "logs")))
	refusal := p.expect(2, "run", "logs-kept", "--land", "--pause", "never")
	p.write(".gitignore", "**/logs/**\n"+strings.ReplaceAll(find(t, "add the lines `(.*?)` at", refusal), "` and `", "\n")+"\n")
	p.commit("Keep the specs")
	p.expect(0, "run", "logs-kept", "--land", "--pause", "never")
	contains(t, p.git("show", "main:openspec/specs/logs/spec.md"), "Greeting")
}

func TestAnIgnoredDeltaThatProposeWritesStopsTheRunBeforeItsArchive(t *testing.T) {
	p := newProject(t)
	p.write(".gitignore", "logs\n")
	p.git("rm", "--quiet", tasksFile)
	p.commit("Ignore the logs")
	p.when("propose", "echo '- [ ] 1.1 Do it' > $TASKS; mv openspec/changes/greet/specs/greet openspec/changes/greet/specs/logs")
	contains(t, p.expect(1, "run", "greet", "--land", "--pause", "never"), "ignores openspec/changes/greet/specs/logs/spec.md")
	equal(t, "an archive", strings.Contains(p.git("log", "--format=%s", "greet"), "archive"), false)
}

func TestARunSaysThatAChangeHasNoDelta(t *testing.T) {
	p := newProject(t)
	p.git("rm", "--quiet", "-r", changesFolder+"greet/specs")
	contains(t, p.expect(0, "run", "greet", "--dry-run", "--pause", "never"), "has no spec delta")
	p.write(changesFolder+"greet/.openspec.yaml", "schema: spec-driven\nskip_specs: true\n")
	lacks(t, p.expect(0, "run", "greet", "--dry-run", "--pause", "never"), "has no spec delta")
}
