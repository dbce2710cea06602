package repo

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// largestText bounds the files whose text is read.
const largestText = 1 << 20

// Blob is one version of a file.
type Blob struct {
	ID    string
	Text  string
	Large bool // so its text was not read
}

// BlobsIn lists the files below dir in a commit, by their path from dir, with the ids of their blobs.
func (c Checkout) BlobsIn(commit, dir string) (map[string]string, error) {
	out, err := c.git(offline(), "ls-tree", "-r", "-z", commit, "--", dir+"/")
	files := map[string]string{}
	for _, entry := range splitZero(out) {
		about, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); strings.HasPrefix(fields[0], "100") { // no link, no submodule
			files[strings.TrimPrefix(name, dir+"/")] = fields[2]
		}
	}
	return files, err
}

// HasVersion reports whether a commit has a file with this content anywhere.
func (c Checkout) HasVersion(commit string, v Version) bool {
	out, _ := c.git(offline(), "ls-tree", "-r", "--full-tree", commit) // a commit that cannot be read has none
	return strings.Contains(out, " "+v.blob()+"\t")
}

// LinesKept counts the first lines that an edit added, and those of them that a version has, whatever their spacing.
// It counts none where a file is no small text.
func (c Checkout) LinesKept(edit FileChange, in Version) (kept, added int) {
	const enough = 200
	blobs, err := c.Blobs(slices.DeleteFunc([]string{edit.Old.blob(), edit.New.blob(), in.blob()}, func(id string) bool { return id == "" }))
	if err != nil || edit.Binary || blobs[in.blob()].Large {
		return 0, 0
	}
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	old, text := map[string]bool{}, squeezed(blobs[in.blob()].Text)
	for line := range strings.Lines(blobs[edit.Old.blob()].Text) {
		old[squeezed(line)] = true
	}
	for line := range strings.Lines(blobs[edit.New.blob()].Text) {
		if line = squeezed(line); added < enough && !old[line] && strings.ContainsFunc(line, unicode.IsLetter) {
			if added++; strings.Contains(text, line) {
				kept++
			}
		}
	}
	return kept, added
}

// Blobs reads blobs as they are stored, through no filter.
func (c Checkout) Blobs(ids []string) (map[string]Blob, error) {
	blobs := map[string]Blob{}
	if len(ids) == 0 {
		return blobs, nil
	}
	sizes, err := c.reading(strings.Join(ids, "\n")+"\n").git(offline(), "cat-file", "--batch-check")
	if err != nil {
		return nil, err
	}
	var wanted strings.Builder
	for header := range strings.Lines(sizes) {
		switch id, size, found := blobHeader(header); {
		case !found:
			return nil, fmt.Errorf("this clone lacks the file with the id %s", id)
		case size > largestText:
			blobs[id] = Blob{ID: id, Large: true}
		default:
			wanted.WriteString(id + "\n")
		}
	}
	out, err := c.reading(wanted.String()).git(offline(), "cat-file", "--batch")
	for out != "" {
		header, rest, _ := strings.Cut(out, "\n")
		id, size, found := blobHeader(header)
		if !found || size > len(rest) {
			return nil, fmt.Errorf("git gave only a part of the file with the id %s", id)
		}
		blobs[id], out = Blob{ID: id, Text: rest[:size]}, strings.TrimPrefix(rest[size:], "\n")
	}
	return blobs, err
}

func blobHeader(line string) (id string, size int, found bool) {
	id, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	size, err := strconv.Atoi(strings.TrimPrefix(rest, "blob "))
	return id, size, err == nil
}

// WorkingBlob reads a regular file, with the id that it would have in the repository that has the commit like.
func WorkingBlob(dir *os.Root, name, like string) (_ Blob, there bool) {
	info, err := dir.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return Blob{}, false
	}
	file, err := dir.Open(name)
	if err != nil {
		return Blob{}, false
	}
	defer file.Close()
	sum := sha1.New()
	if len(like) == 2*sha256.Size {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", info.Size())
	var text strings.Builder
	large, sink := info.Size() > largestText, io.Writer(sum)
	if !large {
		sink = io.MultiWriter(sum, &text)
	}
	_, err = io.Copy(sink, io.LimitReader(file, info.Size()))
	return Blob{ID: fmt.Sprintf("%x", sum.Sum(nil)), Text: text.String(), Large: large}, err == nil
}
