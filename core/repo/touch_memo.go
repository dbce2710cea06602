package repo

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"

	"specdeck/core/disk"
)

// commitsWorthKeeping is how many git must have compared before the memo is written: fewer take it no time to speak of.
const commitsWorthKeeping = 1000

// touchMemo is what git has said that commits did, kept on disk: git compares a folder whole at each commit that
// touches it, so for one that keeps growing its work is quadratic. The zero memo keeps nothing.
type touchMemo struct {
	path, heading, text string
}

// readTouchMemo takes a file that is missing, damaged or of another form for an empty one, since git can say it all again.
func (c Checkout) readTouchMemo(dir string) touchMemo {
	memo := touchMemo{path: filepath.Join(c.StateDir(), "commits.gz"), heading: "diff-tree 1 " + dir + "\n"}
	if text, err := gunzip(memo.path); err == nil && strings.HasPrefix(text, memo.heading) {
		memo.text = text[len(memo.heading):]
	}
	return memo
}

func gunzip(path string) (string, error) {
	packed, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return "", err
	}
	var text strings.Builder
	_, err = io.Copy(&text, reader)
	return text.String(), err
}

// extend reports no failure, as that costs only time.
func (m touchMemo) extend(more string) {
	if m.path == "" {
		return
	}
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = io.WriteString(writer, m.heading+m.text+more)
	_ = writer.Close()
	_ = disk.Replace(m.path, packed.Bytes(), 0o600)
}
