package history

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"specdeck/core/openspec"
	"specdeck/core/repo"
)

const (
	archivePrefix = "archive/"
	proposalFile  = "proposal.md"
)

// Folder is where a change is, below openspec/changes: its name, or "archive/" and its folder there.
type Folder string

// Archived reports whether the folder is in the archive.
func (f Folder) Archived() bool { return strings.HasPrefix(string(f), archivePrefix) }

// Base is the folder's own name.
func (f Folder) Base() string { return path.Base(string(f)) }

// Dir is the folder's path from the workspace's root.
func (f Folder) Dir() string { return openspec.ChangeDir(string(f)) }

// undated is the same for a change before and after its move into the archive.
func (f Folder) undated() string { return openspec.Filed(f.Base()).Name }

// split finds the change that a file belongs to, and the file's path in it.
func split(file string) (_ Folder, name string, inChange bool) {
	rest, inside := strings.CutPrefix(file, openspec.ChangesDir+"/")
	below, _ := strings.CutPrefix(rest, archivePrefix)
	_, name, nested := strings.Cut(below, "/")
	return Folder(strings.TrimSuffix(rest, "/"+name)), name, inside && nested
}

// Revision is what one commit, or with no ID the working copy, did to a change.
type Revision struct {
	repo.Logged
	Folder Folder
	From   Folder       // set where it moved, or came back after being deleted
	Branch string       // set where only the change's own branch has the commit
	Files  []repo.Touch // by their path in the change
}

// Committed reports whether the revision is a commit.
func (r Revision) Committed() bool { return r.ID != "" }

// story is the revisions that led to one folder.
type story struct {
	revisions []Revision
	files     map[string]string // their blobs; once it is gone, the last that it had
	gone      bool
	next      Folder // where the change went from here
}

// ledger follows each change through the commits. It goes by folders, since git's own pairing of
// files mixes up changes that are archived together, whose small files are often the same.
type ledger struct {
	base    *ledger // never written to, so that one history serves every branch and working copy on top of it
	stories map[Folder]*story
}

func (l *ledger) with(commits []repo.Touches, branch string) *ledger {
	next := &ledger{base: l, stories: map[Folder]*story{}}
	for _, commit := range commits {
		next.apply(commit, branch)
	}
	return next
}

// continued is with, but takes the place of l, so that a long day of commits leaves no chain to search.
func (l *ledger) continued(commits []repo.Touches, branch string) *ledger {
	next := &ledger{base: l.base, stories: maps.Clone(l.stories)}
	maps.Copy(next.stories, l.with(commits, branch).stories)
	return next
}

func (l *ledger) find(folder Folder) *story {
	for ; l != nil; l = l.base {
		if s := l.stories[folder]; s != nil {
			return s
		}
	}
	return nil
}

// own returns a story that may be written to.
func (l *ledger) own(folder Folder) *story {
	if l.stories[folder] == nil {
		s := *l.find(folder)
		s.revisions, s.files = slices.Clone(s.revisions), maps.Clone(s.files)
		l.stories[folder] = &s
	}
	return l.stories[folder]
}

func (l *ledger) apply(commit repo.Touches, branch string) {
	var arrivals, edits []Revision
	emptied := map[Folder]bool{}
	for _, r := range byFolder(commit, branch) {
		s := l.find(r.Folder)
		switch there := s != nil && !s.gone; {
		case there && s.emptiedBy(r):
			emptied[r.Folder] = true
			l.own(r.Folder).end(r)
		case there:
			edits = append(edits, r)
		case !slices.ContainsFunc(r.Files, func(f repo.Touch) bool { return f.New != "" }):
		case s != nil && s.next != "" && slices.ContainsFunc(r.Files, func(f repo.Touch) bool { return f.Old != "" }):
			l.editLate(s.next, r)
		default:
			arrivals = append(arrivals, r)
		}
	}
	l.trace(arrivals, emptied)
	left := map[Folder]bool{}
	for _, r := range arrivals {
		left[r.From] = true
		l.arrive(r)
	}
	for _, r := range edits {
		l.edit(r, left[r.Folder])
	}
}

func byFolder(commit repo.Touches, branch string) (revisions []Revision) {
	index := map[Folder]int{}
	for _, file := range commit.Files {
		folder, name, inChange := split(file.Path)
		if !inChange {
			continue
		}
		if _, known := index[folder]; !known {
			index[folder], revisions = len(revisions), append(revisions, Revision{Logged: commit.Logged, Folder: folder, Branch: branch})
		}
		file.Path = name
		revisions[index[folder]].Files = append(revisions[index[folder]].Files, file)
	}
	return revisions
}

func (s *story) emptiedBy(r Revision) bool {
	left := len(s.files)
	for _, file := range r.Files {
		if file.New != "" {
			return false
		}
		if s.files[file.Path] != "" {
			left--
		}
	}
	return left == 0
}

// end takes the last files from the commit that removed them, since the story may have had edits from another branch.
func (s *story) end(r Revision) {
	s.gone = true
	for _, file := range r.Files {
		if file.Old != "" {
			s.files[file.Path] = file.Old
		}
	}
}

// trace finds where each new folder came from: by its name if it can, and else by its proposal.
func (l *ledger) trace(arrivals []Revision, emptied map[Folder]bool) {
	byName, byProposal := map[string]Folder{}, map[string]Folder{}
	for _, folder := range slices.Sorted(maps.Keys(emptied)) {
		byName[folder.undated()], byProposal[l.find(folder).files[proposalFile]] = folder, folder
	}
	claim := func(r *Revision, from Folder) {
		if r.From == "" && emptied[from] {
			r.From, emptied[from] = from, false
		}
	}
	for i, r := range arrivals {
		claim(&arrivals[i], byName[r.Folder.undated()])
	}
	for i, r := range arrivals {
		for _, file := range r.Files {
			if from, _, _ := split(file.From); file.Path == proposalFile && file.New != "" {
				claim(&arrivals[i], from)
				claim(&arrivals[i], byProposal[file.New])
			}
		}
		if arrivals[i].From == "" {
			arrivals[i].From = l.copiedFrom(r)
		}
	}
}

// copiedFrom finds the source of a move that took two commits, or left a file behind, or of a deletion that was undone.
func (l *ledger) copiedFrom(r Revision) Folder {
	sources := []Folder{r.Folder}
	if r.Folder.Archived() {
		sources = append(sources, Folder(r.Folder.undated()), Folder(r.Folder.Base()))
	}
	for _, folder := range sources {
		if s := l.find(folder); s != nil && s.next == "" && slices.ContainsFunc(r.Files, func(f repo.Touch) bool {
			return path.Ext(f.Path) == ".md" && f.New != "" && f.New == s.files[f.Path]
		}) {
			return folder
		}
	}
	return ""
}

func (l *ledger) arrive(r Revision) {
	s, before := &story{files: map[string]string{}}, map[string]string{}
	if r.From != "" {
		source := l.own(r.From)
		source.next, s.revisions, before = r.Folder, slices.Clone(source.revisions), source.files
	}
	for _, file := range r.Files {
		if file.New != "" {
			s.files[file.Path] = file.New
		}
	}
	r.Files = differences(before, s.files)
	s.revisions, l.stories[r.Folder] = append(s.revisions, r), s
}

// differences compares two sets of blobs, in the order of their paths.
func differences(before, after map[string]string) (files []repo.Touch) {
	all := map[string]string{}
	maps.Copy(all, before)
	maps.Copy(all, after)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if before[name] != after[name] {
			files = append(files, repo.Touch{Path: name, Old: before[name], New: after[name]})
		}
	}
	return files
}

func (l *ledger) edit(r Revision, justLeft bool) {
	s := l.own(r.Folder)
	var files []repo.Touch
	reused := false
	for _, file := range r.Files {
		known := s.files[file.Path]
		if known == file.New { // two branches did the same
			continue
		}
		begins := file.Path == proposalFile || file.Path == openspec.MetadataFile && (justLeft || s.files[proposalFile] == "")
		reused = reused || s.next != "" && begins && file.New != "" && (justLeft || known == "" || r.Committed() && file.Old == "")
		files = append(files, repo.Touch{Path: file.Path, Old: cmp.Or(file.Old, known), New: file.New})
		if s.files[file.Path] = file.New; file.New == "" {
			delete(s.files, file.Path)
		}
	}
	if reused { // another change has taken the name
		s.revisions, s.next, files = nil, "", differences(nil, s.files)
	}
	if r.Files = files; len(files) > 0 {
		s.revisions = append(s.revisions, r)
	}
}

// editLate places an edit from a branch that had not yet seen the change move.
func (l *ledger) editLate(moved Folder, r Revision) {
	s := l.own(moved)
	if i := slices.IndexFunc(s.revisions, func(move Revision) bool { return move.From == r.Folder }); i >= 0 {
		s.revisions = slices.Insert(s.revisions, i, r)
	}
}
