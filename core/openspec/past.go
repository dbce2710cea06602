package openspec

import (
	"iter"
	"math"
	"slices"
)

// specPast is what the archive says of one spec. It reads an archived delta only when asked about it.
type specPast struct {
	w      *workspace
	id     string
	deltas memo[map[string][]pastEdit] // by folder, then by the requirement's name
}

// pastEdit is one entry of an archived delta.
type pastEdit struct {
	Archived
	operation  Operation
	block      *Requirement // for ADDED and MODIFIED
	formerName string       // for RENAMED
}

func (w *workspace) pastOf(id string) *specPast {
	past, _ := w.pasts.get(id, func() (*specPast, error) { return &specPast{w: w, id: id}, nil })
	return past
}

// editsOf yields what landed changes did to a requirement, newest first and through renames, while wanted holds.
// now is the requirement as the spec has it, if it does.
func (p *specPast) editsOf(name string, now *Requirement, wanted func(Archived) bool) iter.Seq[pastEdit] {
	return func(yield func(pastEdit) bool) {
		for day := range p.w.archivesOf(p.id, wanted) {
			for len(day) > 0 {
				old := slices.MinFunc(day, func(a, b Archived) int {
					return earliness(p.editsIn(a)[name], now) - earliness(p.editsIn(b)[name], now)
				})
				edits := p.editsIn(old)[name]
				if day = slices.DeleteFunc(day, func(a Archived) bool { return a == old }); edits == nil {
					break
				}
				for _, edit := range edits {
					if !yield(edit) || edit.operation == Added || edit.operation == Removed {
						return
					}
					if edit.operation == Renamed {
						name = edit.formerName
					}
				}
			}
		}
	}
}

// earliness orders the changes of one day, which their folders do not, by what they did to a requirement.
func earliness(edits []pastEdit, now *Requirement) int {
	if edits == nil {
		return math.MaxInt8
	}
	first := edits[len(edits)-1]
	if now == nil && first.operation == Removed || now != nil && first.block != nil && first.block.Body() == now.Body() && first.operation == Modified {
		return -1
	}
	return slices.Index([]Operation{Modified, Renamed, Added, Removed}, first.operation)
}

func (p *specPast) editsIn(old Archived) map[string][]pastEdit {
	edits, _ := p.deltas.get(old.Folder, func() (map[string][]pastEdit, error) {
		content, err := p.w.readExact(old.Dir() + "/specs/" + p.id + "/" + specFile)
		if err != nil {
			return nil, err
		}
		if _, rejected := p.w.rejection(old); rejected {
			return nil, nil
		}
		// The reverse of the order in which a merge applies them.
		d, edits := ParseDelta(p.id, "", content), map[string][]pastEdit{}
		for name, block := range byName(d.Added) {
			edits[name] = append(edits[name], pastEdit{old, Added, block, ""})
		}
		for name, block := range byName(d.Modified) {
			edits[name] = append(edits[name], pastEdit{old, Modified, block, ""})
		}
		for _, removal := range d.Removed {
			edits[removal.Name] = append(edits[removal.Name], pastEdit{old, Removed, nil, ""})
		}
		for _, rename := range d.Renamed {
			edits[rename.To] = append(edits[rename.To], pastEdit{old, Renamed, nil, rename.From})
		}
		return edits, nil
	})
	return edits
}

func (p *specPast) wasRemoved(name string) bool {
	edits := slices.Collect(p.editsOf(name, nil, func(Archived) bool { return true }))
	return len(edits) > 0 && edits[0].operation == Removed
}

// newName is what a landed change renamed a requirement to.
type newName struct{ name, folder string }

// renames gives the latest rename of each former name.
func (p *specPast) renames() map[string]newName {
	renames := map[string]newName{}
	archive := slices.Concat(slices.Collect(p.w.archivesOf(p.id, func(Archived) bool { return true }))...)
	for _, old := range slices.Backward(archive) {
		for name, edits := range p.editsIn(old) {
			for _, edit := range edits {
				if edit.operation == Renamed {
					renames[edit.formerName] = newName{name, old.Folder}
				}
			}
		}
	}
	return renames
}
