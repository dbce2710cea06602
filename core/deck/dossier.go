package deck

import (
	"path"
	"slices"

	"specdeck/core/live"
	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/run"
	"specdeck/core/store"
	"specdeck/core/usage"
)

// Part is one document of a change, or one that its schema declares and that is not written yet.
type Part struct {
	File    string
	Text    string
	Problem error                   // why it cannot be read
	Delta   *plan.Reading           // set in place of Text for a spec delta
	Missing *openspec.ArtifactState // File is then where it belongs, unless that is a pattern
}

// Dossier is all that there is to read about a change, active or archived.
type Dossier struct {
	Parts []Part
	Runs  []RunInfo // newest first
}

// Spent adds up its runs.
func (d Dossier) Spent() usage.Usage {
	var attempts []store.Attempt
	for _, r := range d.Runs {
		attempts = append(attempts, r.Attempts...)
	}
	return store.TotalUsage(attempts)
}

// documentFiles lists the schema's artifacts in their order, and then any other Markdown.
func documentFiles(change *openspec.Change) (files []string) {
	for _, artifact := range change.Artifacts {
		files = append(files, artifact.Files...)
	}
	files = append(files, change.TaskFiles...)
	files = append(files, slices.DeleteFunc(slices.Clone(change.Files), func(name string) bool { return !openspec.IsMarkdown(name) })...)
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(name string) bool {
		again := seen[name]
		seen[name] = true
		return again
	})
}

// readDossier holds the deltas against the specs of against. An archived change has none, and lacks no document.
func readDossier(root openspec.Root, change *openspec.Change, against *openspec.Root) (d Dossier) {
	deltas, _ := root.Deltas(change) // one that cannot be read is shown as any such document is
	files := documentFiles(change)
	add := func(file string) {
		part := Part{File: file}
		if i := slices.IndexFunc(deltas, func(delta *openspec.Delta) bool { return delta.File == file && delta.Operations() > 0 }); i < 0 {
			part.Text, part.Problem = root.ReadDocument(file)
		} else if against == nil {
			main, _ := root.Spec(deltas[i].ID) // it may have been retired since
			part.Delta = new(plan.Read(deltas[i], main, false))
		} else {
			main, _ := against.Spec(deltas[i].ID) // the verdicts name one that cannot be read
			part.Delta = new(plan.Read(deltas[i], main, true))
		}
		d.Parts = append(d.Parts, part)
	}
	for i, artifact := range change.Artifacts {
		for ; len(files) > 0 && slices.Contains(artifact.Files, files[0]); files = files[1:] {
			add(files[0])
		}
		if against != nil && len(artifact.Files) == 0 && artifact.Status != openspec.ArtifactSkipped {
			d.Parts = append(d.Parts, Part{File: path.Join(change.Dir, artifact.Generates), Missing: &change.Artifacts[i]})
		}
	}
	for _, file := range files {
		add(file)
	}
	return d
}

// ChangeDetail is one change that has not landed, in full.
type ChangeDetail struct {
	Card
	Dossier
	Issues     openspec.Issues
	Objections []string // which hold an archive
	VoidPass   string   // set for the form that archives it
	Leftover   bool
}

// ChangeDetail reads it.
func (c *Cockpit) ChangeDetail(name string) (ChangeDetail, error) {
	return forPage(c, live.Anything, "change "+name, func() (ChangeDetail, error) {
		d, err := settledForPage(c, "change "+name, func() (ChangeDetail, error) { return c.readChangeDetail(name) })
		if err != nil {
			return d, err
		}
		d.Runs, err = c.Runs(store.RunFilter{Change: d.Change.Name, Present: true})
		if len(d.Runs) > 0 && d.Run != nil && d.Run.ID == d.Runs[0].ID {
			d.Run = &d.Runs[0]
		}
		return d, err
	})
}

func (c *Cockpit) readChangeDetail(name string) (d ChangeDetail, err error) {
	if d.Card, err = c.readCard(name); err != nil {
		return d, err
	}
	against := d.site.Root
	if d.Landable() { // its branch's specs have the deltas already
		against = c.Root
	} else if d.Review == nil {
		d.Preview, d.Issues = c.preview(d.Card), d.issues()
		d.Objections, _ = d.site.ArchiveObjections(d.Change.Name) // an archive says why they cannot be read
	}
	d.Leftover = c.isLeftover(d.Card)
	d.Dossier = readDossier(d.site.Root, d.Change, &against)
	return d, nil
}

// Plan returns a change's documents as an agent is given them.
func (c *Cockpit) Plan(name string) (documents []run.Document, err error) {
	site, change, err := c.Read(name)
	if err == nil {
		documents, _ = site.Documents(change)
	}
	return documents, err
}
