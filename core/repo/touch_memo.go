package repo

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"

	"specdeck/core/disk"
)

const (
	// commitsWorthKeeping is how many git must have compared before the memo is written: fewer take it no time to speak of.
	commitsWorthKeeping = 1000
	fieldsOfATouch      = 4
)

// touchMemo is what git has said that commits did, kept on disk: git compares a folder whole at each commit that
// touches it, so for one that keeps growing its work is quadratic. The zero memo keeps nothing.
type touchMemo struct {
	path    string
	heading []string
}

func (c Checkout) touchMemo(dir string) touchMemo {
	return touchMemo{filepath.Join(c.StateDir(), "commits.gz"), []string{"touches", "1", dir}}
}

// memoKey has the parents, since a graft or a deepened clone gives a commit others, and so other files.
func (l Logged) memoKey() string { return l.ID + " " + l.parents }

// read takes a file that is missing, damaged or of another form for an empty one, since git can say it all again.
func (m touchMemo) read() map[string][]Touch {
	packed, _ := os.ReadFile(m.path)
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil
	}
	reader := csv.NewReader(unpacked)
	reader.FieldsPerRecord = -1
	rows, err := reader.ReadAll()
	if err != nil || len(rows) == 0 || !slices.Equal(rows[0], m.heading) {
		return nil
	}
	kept := map[string][]Touch{}
	for _, row := range rows[1:] {
		var files []Touch
		for f := range slices.Chunk(row[1:], fieldsOfATouch) {
			if len(f) < fieldsOfATouch {
				return nil
			}
			files = append(files, Touch{Path: f[0], Old: f[1], New: f[2], From: f[3]})
		}
		kept[row[0]] = files
	}
	return kept
}

// write reports no failure, as that costs only time.
func (m touchMemo) write(commits []Logged, files map[string][]Touch) {
	if m.path == "" {
		return
	}
	rows := [][]string{m.heading}
	for _, commit := range commits {
		row := []string{commit.memoKey()}
		for _, f := range files[commit.ID] {
			row = append(row, f.Path, f.Old, f.New, f.From)
		}
		rows = append(rows, row)
	}
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_ = csv.NewWriter(packer).WriteAll(rows)
	_ = packer.Close()
	_ = disk.Replace(m.path, packed.Bytes(), 0o600)
}
