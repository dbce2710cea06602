//go:build tools

package openspec

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const oraclePath = "../../.tools/node_modules/.bin/openspec"

var (
	oracleSeed      = flag.Uint64("oracle.seed", 1, "seed of the generated workspace")
	oracleChanges   = flag.Int("oracle.changes", 400, "changes in the generated workspace")
	oracleSingles   = flag.Int("oracle.singles", 8, "generated refusals that the CLI tries one by one")
	oracleWorkspace = flag.String("oracle.workspace", "", "the project that TestOracleWholeWorkspace compares; it is copied first")
)

// oracle runs the pinned OpenSpec CLI and decodes what it prints.
func oracle[T any](t *testing.T, root Root, args ...string) T {
	t.Helper()
	command := exec.CommandContext(t.Context(), must(filepath.Abs(oraclePath))(t), append(args, "--json")...)
	command.Dir = root.Project
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "OPENSPEC_TELEMETRY=0", "DO_NOT_TRACK=1"}
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		t.Fatalf("run the OpenSpec CLI (install it with `npm ci` in .tools): %v", err)
	}
	var result T
	if err := json.Unmarshal(output, &result); err != nil {
		t.Fatalf("openspec %v printed %q: %v", args, output, err)
	}
	return result
}

func taskCounts(listing Listing) map[string]string {
	counts := map[string]string{}
	for _, c := range listing.Changes {
		counts["tasks of "+c.Name] = fmt.Sprint(c.CompletedTasks, c.TotalTasks, c.Status, c.Nested)
	}
	return counts
}

func requirementCounts(listing SpecListing) map[string]string {
	counts := map[string]string{}
	for position, spec := range listing.Specs {
		counts["requirements of "+spec.ID] = fmt.Sprint(spec.RequirementCount, " at position ", position)
	}
	return counts
}

func verdicts(validation Validation) map[string]string {
	all := map[string]string{"summary": fmt.Sprint(validation.Summary, validation.Version)}
	for _, item := range validation.Items {
		all[fmt.Sprint("verdict on ", item.Type, " ", item.ID)] = fmt.Sprint(item.Valid, " ", digest(item.Issues))
	}
	return all
}

func compareReads(t *testing.T, root Root) {
	t.Helper()
	wantSame(t, taskCounts(must(root.List())(t)), taskCounts(oracle[Listing](t, root, "list")))
	wantSame(t, requirementCounts(must(root.ListSpecs())(t)), requirementCounts(oracle[SpecListing](t, root, "list", "--specs")))
	wantSame(t, verdicts(must(root.ValidateAll(true))(t)), verdicts(oracle[Validation](t, root, "validate", "--all", "--strict")))
}

// compareArchive archives one change in two copies of content.
func compareArchive(t *testing.T, content files, name string) {
	t.Helper()
	ours, theirs := newRoot(t, content), newRoot(t, content)
	want := oracle[struct {
		Archive *struct{ Totals Totals }
		Status  []struct {
			Code    ArchiveCode
			Message string
		}
	}](t, theirs, "archive", name, "--yes")
	plan, err := ours.PlanArchive(name, ArchiveOptions{AllowOpenTasks: true, AcceptFindings: true})
	switch {
	case want.Archive == nil && (err == nil || CodeOf(err) != want.Status[0].Code):
		t.Errorf("archive %s: got %v, but OpenSpec refuses with %v", name, err, want.Status)
	case want.Archive != nil && err != nil:
		t.Errorf("archive %s: got %v, but OpenSpec archives", name, err)
	case err == nil:
		succeed(t, ours.Archive(plan))
		if plan.Totals != want.Archive.Totals {
			t.Errorf("archive %s: totals %+v, want %+v", name, plan.Totals, want.Archive.Totals)
		}
		wantSame(t, withoutBOMs(ours.snapshot(t, "specs")), withoutBOMs(theirs.snapshot(t, "specs")))
	}
}

// withoutBOMs allows for the one intended difference in bytes: OpenSpec drops a spec's BOM.
func withoutBOMs(content files) files {
	for name, text := range content {
		content[name] = strings.TrimPrefix(text, byteOrderMark)
	}
	return content
}

// The cases share a few workspaces for reading, since each start of the CLI costs about half a second.
func TestOracleReadsCases(t *testing.T) {
	t.Parallel()
	shared := files{}
	for _, name := range caseNames(t) {
		content := copyCase(t, name).snapshot(t, "")
		if name == "schema-tracks-mismatch" { // OpenSpec misses its tasks
			root := newRoot(t, content)
			wantSame(t, verdicts(must(root.ValidateAll(true))(t)), verdicts(oracle[Validation](t, root, "validate", "--all", "--strict")))
			continue
		}
		if config := parseConfig("", content["config.yaml"]); config.Schema != DefaultSchema {
			compareReads(t, newRoot(t, content))
			continue
		}
		for file, text := range content {
			if rest, ok := strings.CutPrefix(file, "changes/"); ok && rest != "" && !strings.HasPrefix(rest, "archive/") {
				file = "changes/" + name + "-" + rest
			}
			// Each case's specs and deltas move down into a folder of its own.
			if !strings.HasSuffix(file, "/specs/spec.md") {
				file = strings.Replace(file, "specs/", "specs/"+name+"/", 1)
			}
			shared[file] = text
		}
	}
	compareReads(t, newRoot(t, shared))
}

func TestOracleArchivesCases(t *testing.T) {
	t.Parallel()
	for _, name := range caseNames(t) {
		if expect := must(os.ReadFile(filepath.Join(casesDir, name, "expect")))(t); strings.HasPrefix(string(expect), "protect") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := copyCase(t, name)
			for _, change := range must(root.ChangeNames())(t) {
				compareArchive(t, root.snapshot(t, ""), change)
			}
		})
	}
}

func TestOracleGenerated(t *testing.T) {
	t.Parallel()
	content := generate(*oracleSeed, *oracleChanges)
	root := newRoot(t, content)
	compareReads(t, root)

	// Every delta that merges goes into one change, so that one run of the CLI checks them all.
	together, singles := files{"changes/all/" + MetadataFile: "schema: spec-driven\nretire_capabilities: true\n"}, 0
	for _, name := range must(root.ChangeNames())(t) {
		alone := files{}
		for file, text := range content {
			if strings.HasPrefix(file, "changes/"+name+"/") || strings.HasPrefix(file, "specs/"+name+"/") {
				alone[file] = text
			}
		}
		plan, err := root.PlanArchive(name, ArchiveOptions{AllowOpenTasks: true, AcceptFindings: true})
		if err == nil && len(plan.Specs)+len(plan.Unchanged) > 0 {
			for file, text := range alone {
				if strings.HasSuffix(file, "/"+specFile) {
					together[strings.Replace(file, "changes/"+name+"/", "changes/all/", 1)] = text
				}
			}
		} else if CodeOf(err) == CodeSpecValidationFailed && singles < *oracleSingles { // validation predicts the other refusals
			singles++
			compareArchive(t, alone, name)
		}
	}
	if len(together) < *oracleChanges/10 {
		t.Fatalf("only %d files take part in the merge; the generator makes too few sound changes", len(together))
	}
	compareArchive(t, together, "all")
}

func TestOracleAcceptsWhatWeWrite(t *testing.T) {
	t.Parallel()
	root := newRoot(t, files{"specs/": ""})
	must(root.NewChange("tidy-up", "yes: a goal\nover # two lines", testDay))(t)
	status := oracle[struct{ SchemaName string }](t, root, "status", "--change", "tidy-up")
	if status.SchemaName != DefaultSchema {
		t.Errorf("OpenSpec read the schema %q from a new change", status.SchemaName)
	}
}

func TestOracleWholeWorkspace(t *testing.T) {
	t.Parallel()
	content := busyChange
	if *oracleWorkspace != "" {
		content = Root{Path: *oracleWorkspace}.snapshot(t, "")
	} else {
		content = maps.Clone(content)
		content["specs/edit/spec.md"] = specWith("A") // OpenSpec would garble the bytes that are not UTF-8
	}
	root := newRoot(t, content)
	compareReads(t, root)
	for _, change := range must(root.ChangeNames())(t) {
		compareArchive(t, content, change)
	}
}
