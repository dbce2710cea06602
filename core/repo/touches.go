package repo

import "strings"

// Touch is what a commit did to one file. A blob is empty on the side that lacks the file.
type Touch struct {
	Path     string // relative to the checkout's folder
	Old, New string
	From     string // the deleted file that git takes a new one to be
}

// touchesOf tells what each commit did in dir, by its id. It has git compare only those that the memo lacks.
func (c Checkout) touchesOf(commits []Logged, dir string, memo touchMemo) (map[string][]Touch, error) {
	files := map[string][]Touch{}
	c.parseTouches(memo.text, files)
	var lacking []string
	for _, commit := range commits {
		if _, known := files[commit.ID]; !known {
			lacking = append(lacking, commit.ID+"\n")
		}
	}
	if len(lacking) == 0 {
		return files, nil
	}
	compare := func(renames string) (string, error) {
		return c.reading(strings.Join(lacking, "")).git(offline(), "diff-tree", "--stdin", "--always", "-z", "-r", "--raw", "-c", "--root", renames, "--", dir)
	}
	out, err := compare("--find-renames")
	if err != nil { // a partial clone lacks the contents that renames are found by
		out, err = compare("--no-renames")
	} else if len(lacking) >= commitsWorthKeeping {
		memo.extend(out)
	}
	c.parseTouches(out, files)
	return files, err
}

// parseTouches reads the ids of commits, each followed by its files.
func (c Checkout) parseTouches(out string, into map[string][]Touch) {
	var commit string
	for records := splitZero(out); len(records) > 0; {
		record := records[0]
		if records = records[1:]; record[0] != ':' {
			commit, into[record] = record, nil
		} else if len(records) > 0 {
			files, paths := c.parseRaw(record, records)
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
