package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the Makefile.
var version string

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func (c *cli) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			build := struct {
				Version string `json:"version"`
			}{buildVersion()}
			return c.result(build, func() { c.printf("specdeck %s\n", build.Version) })
		},
	}
}
