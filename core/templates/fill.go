package templates

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"specdeck/core/fault"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
)

const (
	maxValueLength = 1000

	// namePlaceholder stands for the name of the new change, unless the template has such a variable.
	namePlaceholder = "{{changeName}}"
)

// Create makes the change, all or nothing. announce, if not nil, is called after all checks and before
// the first write, with the workspace locked; its error stops the change.
func Create(root openspec.Root, t Template, name string, values map[string]string, now time.Time, announce func() error) (*openspec.Change, error) {
	files, err := t.Fill(name, values)
	if err != nil {
		return nil, err
	}
	schema := t.schema
	if own, err := root.Schema(""); schema == "" && err == nil && !own.CountsUsualTasks() {
		schema = openspec.DefaultSchema
	}
	return root.NewChangeWith(name, openspec.Contents{Texts: byPath(files), Schema: schema, SkipSpecs: t.skipSpecs}, now, announce)
}

// Fill returns the files of a change called name. A missing or empty value takes its default, and a
// placeholder with neither stays as it is. Values are put in once, as text on one line. An unknown
// variable, a value that spoils a path, a bad name and a template with a Problem are each a fault.Invalid.
func (t Template) Fill(name string, values map[string]string) ([]File, error) {
	if t.Problem != "" {
		return nil, fault.New(fault.Invalid, "the template %q cannot be used: %s", t.ID, t.Problem)
	}
	if err := openspec.CheckName(name); err != nil {
		return nil, err
	}
	fillings, err := t.fillings(name, values)
	if err != nil {
		return nil, err
	}
	var pairs []string
	for placeholder, value := range fillings {
		pairs = append(pairs, placeholder, value)
	}
	if t.growth(fillings) > maxBytes {
		return nil, fault.New(fault.Invalid, "these values would add more than %s to the template %q; give shorter ones", phrase.Bytes(maxBytes), t.ID)
	}
	replacer := strings.NewReplacer(pairs...)
	files := make([]File, len(t.Files))
	for i, file := range t.Files {
		files[i] = File{Path: replacer.Replace(file.Path), Text: replacer.Replace(file.Text)}
	}
	if err := checkPaths(files); err != nil {
		return nil, err
	}
	return files, nil
}

// fillings maps each placeholder that has a value to that value.
func (t Template) fillings(name string, values map[string]string) (map[string]string, error) {
	known := t.variableNames()
	for _, given := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, given) {
			return nil, fault.New(fault.Invalid, "the template %q has no variable %q; it has %s", t.ID, phrase.Clip(given, maxIDLength), cmp.Or(phrase.List(known, "and"), "none"))
		}
	}
	fillings := map[string]string{namePlaceholder: name}
	for _, v := range t.Variables {
		value, err := v.clean(values[v.Name])
		if err != nil {
			return nil, err
		}
		if value = cmp.Or(value, v.Default); value != "" {
			fillings["{{"+v.Name+"}}"] = value
		}
	}
	return fillings, nil
}

// growth counts the bytes that filling would add, so that too many are refused before they are allocated.
func (t Template) growth(fillings map[string]string) int {
	added := 0
	for _, file := range t.Files {
		for placeholder, value := range fillings {
			added += strings.Count(file.Text, placeholder) * (len(value) - len(placeholder))
		}
	}
	return added
}

func (t Template) variableNames() []string {
	names := make([]string, len(t.Variables))
	for i, v := range t.Variables {
		names[i] = v.Name
	}
	return names
}

// clean makes a value one line, so that it cannot add a heading or a task.
func (v Variable) clean(value string) (string, error) {
	if len(value) > maxValueLength {
		return "", fault.New(fault.Invalid, "the value of %s is %d bytes long; keep it to %d, and write the rest in the change itself", v.Name, len(value), maxValueLength)
	}
	value = strings.Join(strings.Fields(phrase.Plain(value)), " ")
	if !v.Boolean || value == "" {
		return value, nil
	}
	switch strings.ToLower(value) {
	case "true", "yes", "on", "1":
		return "true", nil
	case "false", "no", "off", "0":
		return "false", nil
	}
	return "", fault.New(fault.Invalid, "%s cannot be %q; give true or false", v.Name, value)
}

// checkPaths goes by the strictest system that a repository may be checked out on.
func checkPaths(files []File) error {
	const longestName = 255
	unfit := func(name string) bool {
		return len(name) > longestName || strings.HasPrefix(name, ".") || strings.ContainsAny(name, `\:*?"<>|`)
	}
	taken := map[string]bool{}
	for _, file := range files {
		folded := strings.ToLower(file.Path)
		if !fs.ValidPath(file.Path) || slices.ContainsFunc(strings.Split(file.Path, "/"), unfit) || slices.Contains(leftovers, folded) {
			return fault.New(fault.Invalid, "%q cannot be a document of a change; a value that goes into a path must be a plain name, such as user-accounts", phrase.Clip(file.Path, longestName))
		}
		if taken[folded] {
			return fault.New(fault.Invalid, "two documents would both be %s; give their variables different values", file.Path)
		}
		taken[folded] = true
	}
	return nil
}

func byPath(files []File) map[string]string {
	texts := make(map[string]string, len(files))
	for _, file := range files {
		texts[file.Path] = file.Text
	}
	return texts
}
