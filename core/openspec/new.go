package openspec

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"gopkg.in/yaml.v3"

	"specdeck/core/fault"
)

const maxNameLength = 200

// Slug turns any text into a valid change name, or "" if it has no Latin letter or digit.
func Slug(text string) string {
	unaccented := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
	words := strings.FieldsFunc(unaccented, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	slug := strings.Join(words, "-")
	return strings.TrimSuffix(slug[:min(len(slug), maxNameLength)], "-")
}

// CheckName returns a fault.Invalid, with a name to use instead, unless name suits a new change.
func CheckName(name string) error {
	slug := Slug(name)
	if name == "archive" {
		return fault.New(fault.Invalid, "a change cannot be called %q, which is the folder of finished changes; try %q", name, "archive-work")
	}
	if slug == "" || slug == "archive" {
		slug = "add-dark-mode"
	}
	if slug != name {
		return fault.New(fault.Invalid, "%q cannot be the name of a change: use up to %d of a-z and 0-9, with single hyphens between words, such as %q", name, maxNameLength, slug)
	}
	return nil
}

// NewChange creates the folder of a change, with its .openspec.yaml. The goal may be empty.
func (r Root) NewChange(name, goal string, now time.Time) (*Change, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	return within(r, func(w *workspace) (*Change, error) {
		schema, err := w.schema("")
		if err != nil {
			return nil, fault.New(fault.Invalid, "%s: %w", configFile, err)
		}
		dir := changesDir + "/" + name
		err = w.dir.MkdirAll(changesDir, 0o777)
		if err == nil {
			err = w.dir.Mkdir(dir, 0o777)
		}
		if errors.Is(err, fs.ErrExist) {
			return nil, fault.New(fault.Refused, "the change %q already exists, in %s; carry on with it, or pick another name", name, dir)
		}
		if err != nil {
			return nil, fmt.Errorf("create the change %q: %w", name, err)
		}
		if err := w.writeMetadata(dir, schema.Name, goal, now); err != nil {
			return nil, errors.Join(err, w.dir.Remove(dir))
		}
		return w.change(name)
	})
}

func (w *workspace) writeMetadata(dir, schema, goal string, now time.Time) error {
	content, err := yaml.Marshal(struct {
		Schema  string    `yaml:"schema"`
		Created yaml.Node `yaml:"created"` // a string would be quoted
		Goal    string    `yaml:"goal,omitempty"`
	}{schema, yaml.Node{Kind: yaml.ScalarNode, Value: now.Format(time.DateOnly)}, strings.ToValidUTF8(trim(goal), "\uFFFD")})
	if err != nil {
		return fmt.Errorf("write %s/%s: %w", dir, MetadataFile, err)
	}
	return w.replace(dir+"/"+MetadataFile, string(content))
}
