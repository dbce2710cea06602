package proc

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

const (
	// The keeper's last word is allClear if it has done its part. An exit code could be the command's own.
	allClear = "all clear"
	// wordMark comes before the name of each program that it has swept away.
	wordMark = "\x00"
	// exitCannotStart is the shell's convention.
	exitCannotStart = 127
)

var errSurvivors = errors.New("some of its processes could not be ended: end them yourself")

// keeperPipes join a run to a keeper. The run keeps lifeline, whose other end is watched.
type keeperPipes struct {
	lifeline, watched, farewell *os.File
}

// Keep is the keeper's main function. It runs argv for owner until that command exits or the lifeline closes,
// and returns the command's exit code.
func Keep(owner string, argv []string) int {
	lifeline, farewell := inheritedPipes()
	exit, err := keep(owner, argv, lifeline)
	lastWord := allClear
	if err != nil {
		lastWord = err.Error()
	}
	fmt.Fprint(farewell, strings.Join(append([]string{lastWord}, exit.Swept...), wordMark))
	return exit.Code
}
