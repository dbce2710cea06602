package repo

import "strings"

// Touch is what a commit did to one file. A blob is empty on the side that lacks the file.
type Touch struct {
	Path     string // relative to the checkout's folder
	Old, New string
	From     string // the deleted file that git takes a new one to be
}

// Touches is a commit with its files.
type Touches struct {
	Logged
	Files []Touch
}

// touchesOf tells what each commit did in dir, by its id. It has git compare only those that the memo lacks.
func (c Checkout) touchesOf(commits []Logged, dir string, memo touchMemo) (map[string][]Touch, error) {
	files, kept := map[string][]Touch{}, memo.read()
	var lacking []string
	for _, commit := range commits {
		var known bool
		if files[commit.ID], known = kept[commit.memoKey()]; !known {
			lacking = append(lacking, commit.ID+"\n")
		}
	}
	if len(lacking) == 0 {
		return files, nil
	}
	buffered := append(offline(), "GIT_FLUSH=0") // or git writes to the pipe after each commit
	compare := func(renames string) (string, error) {
		return c.reading(strings.Join(lacking, "")).git(buffered, "diff-tree", "--stdin", "-z", "-r", "--raw", "-c", "--root", renames, "--", dir)
	}
	out, err := compare("--find-renames")
	worthKeeping := err == nil && len(lacking) >= commitsWorthKeeping
	if err != nil { // a partial clone lacks the contents that renames are found by
		out, err = compare("--no-renames")
	}
	if c.parseTouches(out, files); worthKeeping {
		memo.write(commits, files)
	}
	return files, err
}

// parseTouches reads the ids of commits, each followed by its files.
func (c Checkout) parseTouches(out string, into map[string][]Touch) {
	var commit string
	for records := splitZero(out); len(records) > 0; {
		record := records[0]
		if records = records[1:]; record[0] != ':' {
			commit = record
		} else if len(records) > 0 {
			files, paths := c.parseRaw(strings.Clone(record), records)
			into[commit], records = append(into[commit], files...), records[paths:]
		}
	}
}

// parseRaw reads ":mode mode blob blob status", which for a merge has one more colon, mode and blob for each further parent.
func (c Checkout) parseRaw(record string, paths []string) (files []Touch, used int) {
	fields := strings.Fields(record)
	sides := len(fields) / 2
	old, now := blobOrNone(fields[sides]), blobOrNone(fields[2*sides-1])
	if sides == 2 && fields[4][0] == 'R' && len(paths) > 1 {
		from := c.relative(paths[0])
		return []Touch{{Path: from, Old: old}, {Path: c.relative(paths[1]), New: now, From: from}}, 2
	}
	return []Touch{{Path: c.relative(paths[0]), Old: old, New: now}}, 1
}

func blobOrNone(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// Uncommitted lists the files in dir that differ from HEAD.
func (c Checkout) Uncommitted(dir string) ([]string, error) {
	out, err := c.harmless().git(append(offline(), "GIT_OPTIONAL_LOCKS=0"),
		"status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all", "--", dir)
	var files []string
	listed := map[string]bool{} // a file can be both deleted in the index and untracked
	for _, record := range splitZero(out) {
		if name := c.relative(record[3:]); !listed[name] {
			files, listed[name] = append(files, name), true
		}
	}
	return files, err
}

// relative copies, so that a path that is kept does not keep all that git printed.
func (c Checkout) relative(fromTop string) string {
	return strings.Clone(strings.TrimPrefix(fromTop, c.Prefix+"/"))
}
