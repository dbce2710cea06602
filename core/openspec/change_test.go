package openspec

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"specdeck/core/fault"
)

func wantError(t *testing.T, err error, kind fault.Kind, parts ...string) {
	t.Helper()
	if err == nil || fault.KindOf(err) != kind {
		t.Fatalf("got %v, want an error of kind %d", err, kind)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q does not mention %q", err, part)
		}
	}
}

func wantText(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got  %v\nwant %s", got, want)
	}
}

func TestFind(t *testing.T) {
	root := newRoot(t, files{"changes/": "", "../src/openspec/notes.md": ""})
	if got := must(Find(filepath.Join(root.Path, "src", "openspec")))(t); got != root {
		t.Errorf("got %+v, want %+v", got, root)
	}
	_, err := Find(t.TempDir())
	wantError(t, err, fault.NotFound, "specdeck init")
	if !errors.Is(err, ErrNoWorkspace) {
		t.Errorf("%v is not ErrNoWorkspace", err)
	}

	linked := t.TempDir()
	succeed(t, os.Symlink(root.abs(""), filepath.Join(linked, baseDir)))
	_, err = Find(linked)
	wantError(t, err, fault.Refused, "symbolic link")
}

func TestFindFollowsAStorePointer(t *testing.T) {
	store := newRoot(t, files{"specs/": "", "../.openspec-store/store.yaml": "version: 1\nid: plans\n"})
	project, data := newRoot(t, files{"config.yaml": "store: plans\n"}), newRoot(t, nil)
	t.Setenv("XDG_DATA_HOME", data.Path)
	_, err := Find(project.Path)
	wantError(t, err, fault.NotFound, "not registered")

	data.write(t, files{"stores/registry.yaml": "stores:\n  plans:\n    backend:\n      local_path: " + store.Path + "\n"})
	want := Root{Path: store.Path, Project: project.Path, Source: SourceDeclared, StoreID: "plans"}
	if got := must(Find(project.Path))(t); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	store.write(t, files{"../.openspec-store/store.yaml": "id: other\n"})
	_, err = Find(project.Path)
	wantError(t, err, fault.NotFound, `"other"`)
}

func TestConfigKeepsItsGoodFields(t *testing.T) {
	config := newRoot(t, files{"config.yml": "schema: 7\ncontext: yes\nrules:\n  tasks: [Small]\n  specs: no list\noperations:\n  apply:\n    guidance: [Test]\nother: 1\n"}).Config()
	wantText(t, []any{config.Schema, config.Context, config.Rules, config.ApplyGuidance}, "[ yes map[tasks:[Small]] [Test]]")
	if len(config.Problems) != 2 || config.Problems[0].Line != 1 || config.Problems[1].Line != 5 {
		t.Errorf("got the problems %v, want one each on lines 1 and 5", config.Problems)
	}
}

func TestChangeNamesAreChecked(t *testing.T) {
	root := newRoot(t, files{"changes/add-holds/": "", "changes/fix-fines/": "", "changes/archive/2026-01-02-old/tasks.md": "- [x] a", "changes/archive/undated/": ""})
	for _, name := range []string{"", "..", "a/b", `a\b`, "archive"} {
		_, err := root.Change(name)
		wantError(t, err, fault.Invalid)
	}
	for name, hint := range map[string]string{"fix-fine": `"fix-fines"`, "holds": `"add-holds"`, "old": "2026-01-02-old"} {
		_, err := root.Change(name)
		wantError(t, err, fault.NotFound, hint)
		wantText(t, CodeOf(err), string(CodeNotFound))
	}
	wantText(t, must(root.Archived())(t), "[{old 2026-01-02-old 2026-01-02 false} {undated undated  false}]")
	wantText(t, must(root.ArchivedChange("2026-01-02-old"))(t).Status(), "complete")
}

func TestArtifactStates(t *testing.T) {
	for want, content := range map[string]files{
		"proposal:ready specs:blocked design:blocked tasks:blocked -proposal -tasks": {"changes/c/specs/.hidden.md": ""},
		"proposal:done specs:done design:ready tasks:blocked -tasks":                 {"changes/c/proposal.md": "", "changes/c/specs/a/b/spec.md": ""},
		"proposal:ready specs:skipped design:blocked tasks:done -proposal":           {"changes/c/tasks.md": "", "changes/c/.openspec.yaml": "schema: spec-driven\nskip_specs: true\n"},
		"a:ready b:blocked -a -b": {"changes/c/": "", "config.yaml": "schema: own", "schemas/own/schema.yaml": "name: own\nversion: 1\nartifacts:\n" +
			"- {id: b, generates: b.md, description: B, template: t.md, requires: [a]}\n- {id: a, generates: a.md, description: A, template: t.md}\n"},
	} {
		c := must(newRoot(t, content).Change("c"))(t)
		var got []string
		for _, state := range c.Artifacts {
			got = append(got, state.ID+":"+string(state.Status))
		}
		for _, missing := range c.MissingDocuments() {
			got = append(got, "-"+missing.ID)
		}
		wantText(t, strings.Join(got, " "), want)
	}
}

func TestABadSchemaFallsBackWithAProblem(t *testing.T) {
	const head = "name: own\nversion: 1\nartifacts:\n- {id: a, description: A, template: t.md, "
	for schema, want := range map[string]string{
		head + "generates: ../a.md}":                        "free of `..`",
		head + "generates: a.md, requires: [a]}":            "cycle",
		head + "generates: a.md}\napply: {requires: [zzz]}": `"zzz"`,
		"[": "not valid YAML",
	} {
		c := must(newRoot(t, files{"schemas/own/schema.yaml": schema, "changes/c/.openspec.yaml": "schema: own\nskip_specs: true\n"}).Change("c"))(t)
		if !c.Schema.BuiltIn || c.Meta.SkipSpecs || !strings.Contains(fmt.Sprint(c.Problems), want) {
			t.Errorf("%q: got the schema %s, %+v and %v; want the built-in, no marker and %q", schema, c.Schema.Name, c.Meta, c.Problems, want)
		}
	}
}

func TestRelationsAreReadFromAnInvalidFile(t *testing.T) {
	c := must(newRoot(t, files{"changes/c/.openspec.yaml": "follows: a\nblocked_by: [b, 2024]\nsupersedes:\n  - d\nskip_specs: true\n"}).Change("c"))(t)
	wantText(t, []any{c.Meta.Follows, c.Meta.BlockedBy, c.Meta.Supersedes, c.Meta.SkipSpecs, len(c.Problems)}, "[[a] [b 2024] [d] false 1]")
}

func TestSummary(t *testing.T) {
	for proposal, want := range map[string]string{
		"# T\n## why\n<!-- hint -->\n\n**Fines** in [the\ndesk](u), e.g. `a**`. Two. Three.\n\nMore": "Fines in the desk, e.g. a**. Two.",
		"## Why\n## What Changes\nOther":       "",
		"# Title\r\n\r\n- First\r\n- Second":   "First",
		"## Why\n一。二。三。":                       "一。二。",
		"## Why\n" + strings.Repeat("ab ", 99): strings.Repeat("ab ", 79) + "ab…",
	} {
		wantText(t, summarize(proposal), want)
	}
}

func TestNewChange(t *testing.T) {
	root := newRoot(t, files{"specs/": ""})
	c := must(root.NewChange("add-holds", "true", testDay))(t)
	wantSame(t, root.snapshot(t, "changes/add-holds"), files{MetadataFile: "schema: spec-driven\ncreated: 2026-03-09\ngoal: \"true\"\n"})
	wantText(t, []any{c.Summary, c.Problems}, "[true []]")
	_, err := root.NewChange("add-holds", "", testDay)
	wantError(t, err, fault.Refused, "already exists")
	for name, suggestion := range map[string]string{"Add Café_Menu!": "add-cafe-menu", "a--b": `"a-b"`, "../x": `"x"`, "archive": "archive-work", "": "add-dark-mode"} {
		_, err := root.NewChange(name, "", testDay)
		wantError(t, err, fault.Invalid, suggestion)
	}
}

func TestTheBuiltInTemplatesValidateAndArchive(t *testing.T) {
	root := newRoot(t, files{"specs/": ""})
	for _, artifact := range must(root.NewChange("c", "", testDay))(t).Artifacts {
		if artifact.Template == "" || artifact.Instruction == "" {
			t.Errorf("%s lacks its template or its instruction", artifact.ID)
		}
		root.write(t, files{"changes/c/" + strings.Replace(artifact.Generates, "**/*", "desk/spec", 1): artifact.Template})
	}
	wantText(t, root.ValidateChange(must(root.Change("c"))(t)), "[]")
	succeed(t, root.archive("c", ArchiveOptions{AllowOpenTasks: true}))
	wantText(t, must(root.Spec("desk"))(t).Validate(), "[]")
}

func TestListings(t *testing.T) {
	root := newRoot(t, files{"changes/c/tasks.md": "- [x] a\n- [ ] b", "specs/.hidden/spec.md": "", "specs/spec.md": ""})
	succeed(t, os.Chtimes(root.abs("changes/c/tasks.md"), testDay, testDay.Add(50*time.Millisecond)))
	wantText(t, string(must(json.Marshal(must(root.List())(t)))(t)),
		`{"changes":[{"name":"c","completedTasks":1,"totalTasks":2,"lastModified":"2026-03-09T12:00:00.050Z","status":"in-progress"}],"root":{"path":"`+root.Path+`","source":"nearest"}}`)
	for _, id := range []string{"Zed", "ab", "a/b", "a-b", "a_b", "B", "lending"} {
		root.write(t, files{"specs/" + id + "/spec.md": ""})
	}
	wantText(t, must(root.SpecIDs())(t), "[a_b a-b a/b ab B lending Zed]")
}
