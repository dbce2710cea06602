package openspec

import (
	"maps"
	"slices"
)

const (
	configFile      = "openspec/config.yaml"
	configFileShort = "openspec/config.yml"
	maxContextSize  = 50 << 10
)

// Config is openspec/config.yaml. A bad field is left empty and named in Problems.
type Config struct {
	Schema          string // "" where the file names none
	Context         string
	Rules           map[string][]string // by artifact id
	ApplyGuidance   []string
	ArchiveGuidance []string
	Store           string
	Problems        []Problem
}

// Config reads the workspace's configuration. No file is no problem.
func (r Root) Config() Config {
	w, err := r.open()
	if err != nil {
		return Config{Problems: []Problem{unreadable(configFile, err)}}
	}
	defer w.close()
	return w.config()
}

func (w *workspace) readConfig() Config {
	for _, name := range []string{configFile, configFileShort} {
		text, err := w.readText(name)
		if err == nil {
			return parseConfig(name, text)
		}
		if !absent(err) {
			return Config{Problems: []Problem{unreadable(name, err)}}
		}
	}
	return Config{}
}

func parseConfig(name, text string) Config {
	file := yamlFile{name: name}
	top := file.parse(text)
	config := Config{
		Schema:  file.filled(top["schema"], "schema"),
		Context: file.text(top["context"], "context"),
		Store:   file.filled(top["store"], "store"),
	}
	if len(config.Context) > maxContextSize {
		file.fail(top["context"], "`context` is %d bytes long and is left out; shorten it to %d", len(config.Context), maxContextSize)
		config.Context = ""
	}
	rules := file.mapping(top["rules"], "`rules`")
	config.Rules = make(map[string][]string, len(rules))
	for _, artifact := range slices.Sorted(maps.Keys(rules)) {
		if texts := file.texts(rules[artifact], "rules."+artifact); texts != nil {
			config.Rules[artifact] = texts
		}
	}
	operations := file.mapping(top["operations"], "`operations`")
	guidance := func(operation string) []string {
		settings := file.mapping(operations[operation], "`operations."+operation+"`")
		return file.texts(settings["guidance"], "operations."+operation+".guidance")
	}
	config.ApplyGuidance, config.ArchiveGuidance = guidance("apply"), guidance("archive")
	config.Problems = file.problems
	return config
}
