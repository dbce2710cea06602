package openspec

import (
	"slices"
	"strings"
)

const maxWrapperDepth = 3

// nestedChanges returns the changes inside a folder that only groups them. OpenSpec sees none of those.
func (w *workspace) nestedChanges(c *Change) []string {
	hasOwnFile := slices.ContainsFunc(c.Files, func(file string) bool {
		name := strings.TrimPrefix(file, c.Dir+"/")
		return !strings.Contains(name, "/") && !hidden(name)
	})
	if hasOwnFile || w.looksLikeChange(c.Dir, c.Files) {
		return nil
	}
	var nested []string
	var search func(dir string, depth int)
	search = func(dir string, depth int) {
		folders, _ := w.folderNames(dir) // the walk has reported a folder that cannot be listed
		for _, folder := range slices.DeleteFunc(folders, hidden) {
			if child := dir + "/" + folder; w.looksLikeChange(child, c.Files) {
				nested = append(nested, strings.TrimPrefix(child, changesDir+"/"))
			} else if depth < maxWrapperDepth {
				search(child, depth+1)
			}
		}
	}
	search(c.Dir, 1)
	slices.Sort(nested)
	return nested
}

// looksLikeChange reports whether dir holds a document of a change. The files are sorted.
func (w *workspace) looksLikeChange(dir string, files []string) bool {
	start, _ := slices.BinarySearch(files, dir+"/")
	end, _ := slices.BinarySearch(files, dir+"0") // "0" follows "/"
	candidate := Change{Dir: dir, Files: files[start:end]}
	for _, pattern := range []string{MetadataFile, proposalFile, designFile, tasksFile, "specs/**"} {
		if len(candidate.matching(candidate.Files, pattern)) > 0 {
			return true
		}
	}
	schema, err := w.schema("")
	return err == nil && slices.ContainsFunc(schema.Artifacts, func(a Artifact) bool {
		return len(candidate.matching(candidate.Files, a.Generates)) > 0
	})
}
