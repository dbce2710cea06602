package main_test

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const workbenchLog = `{"runId":"r1","agent":"claude-cli-acp","outcome":"started","cwd":"C:\\shop","timestamp":"2025-03-01T12:00:00Z","changeDir":"C:\\shop\\openspec\\changes\\carts","command":"implement"}
{"runId":"r1","agent":"claude-cli-acp","outcome":"completed","cwd":"C:\\shop","timestamp":"2025-03-01T12:05:00Z","changeDir":"C:\\shop\\openspec\\changes\\carts","command":"implement","usage":{"inputTokens":1000,"outputTokens":200,"costUsd":1.25}}
{"runId":"r1","agent":"chain","outcome":"completed","cwd":"/shop","timestamp":"2025-03-01T12:06:00Z","usage":{"costUsd":1.25}}
{"runId":"r2","agent":"codex-cli","outcome":"failed","cwd":"/shop","timestamp":"2025-03-04T12:00:00Z","changeDir":"/shop/openspec/changes/=cmd();@x","stage":"verify","reason":"ran out","usage":{"cost":{"amount":0.5,"currency":"USD"}}}
{"runId":"r3","agent":"cod
`

type spendingGroup struct {
	Key                  string
	Attempts, Unreported int
	Usage                struct {
		CostUSD float64
		Partial bool
	}
}

func TestSpendingAddsUpRunsAndAnImportOnlyOnce(t *testing.T) {
	p := newProject(t)
	p.run(0, "--stage", "review")
	log := filepath.Join(p.ctl, "audit.jsonl")
	writeFile(t, log, workbenchLog)
	contains(t, p.expect(0, "audit", "--import", log), "Added 4", "line 5")
	writeFile(t, log, "\uFEFF"+strings.ReplaceAll(workbenchLog, "\n", "\r\n"))
	contains(t, p.expect(0, "audit", "--import", log), "Added 0", "4 were here")
	contains(t, p.expect(2, "audit", "--import", "openspec/config.yaml"), "has no entry of OpenSpec Workbench's")
	p.expect(0, "audit", "--verify")
	contains(t, p.expect(0, "audit", "--change", "carts"), "2025-03-0", "claude-cli-acp")

	report := decodeAll[struct {
		Total   spendingGroup
		ByStage []spendingGroup
	}](t, p.expect(0, "spending", "--json"))[0]
	equal(t, "total", fmt.Sprint(report.Total), "{total 3 1 {1.75 true}}")
	equal(t, "by stage", fmt.Sprint(report.ByStage), "[{apply 1 0 {1.25 false}} {verify 1 0 {0.5 false}} {review 1 1 {0 false}}]")
	recent := p.expect(0, "spending", "--days", "1")
	contains(t, recent, time.Now().Format(time.DateOnly), "usage not reported")
	lacks(t, recent, "carts", "$")

	s := p.serve()
	contains(t, s.get(http.StatusOK, "/spending"), "at least $1.75", "<svg", "2025-03-0", "not reported")
	exported := s.get(http.StatusOK, "/spending.csv")
	equal(t, "the two exports", exported, p.expect(0, "spending", "--csv"))
	rows, err := csv.NewReader(strings.NewReader(exported)).ReadAll()
	must(t, err)
	equal(t, "a name that looks like a formula", rows[2][2], "'=cmd();'@x")
	equal(t, "figures that were not reported", strings.Join(rows[3][5:10], ""), "")
}

func TestAnImportKeepsEveryFigureOrSaysWhatItLeavesOut(t *testing.T) {
	p := newProject(t)
	var log string
	for i, c := range [][2]string{
		{"gemini-cli-acp", `"inputTokens":100,"outputTokens":20,"thoughtTokens":5000`},
		{"codex-cli-acp", `"inputTokens":100,"outputTokens":20,"thoughtTokens":10`},
		{"claude-cli", `"byModel":{"a":{"inputTokens":100,"outputTokens":20,"costUsd":2},"b":{"inputTokens":1,"costUsd":1}}`},
		{"claude-cli", `"inputTokens":7,"costUsd":4,"byModel":{"a":{"inputTokens":7,"costUsd":4}}`},
		{"other", `"inputTokens":7,"cost":{"amount":3,"currency":"EUR"}`},
	} {
		log += fmt.Sprintf(`{"runId":"r","agent":%q,"outcome":"completed","timestamp":"2025-03-01T12:00:0%dZ","usage":{%s}}`+"\n", c[0], i, c[1])
	}
	writeFile(t, filepath.Join(p.ctl, "audit.jsonl"), log)
	p.expect(0, "audit", "--import", filepath.Join(p.ctl, "audit.jsonl"))
	contains(t, p.expect(0, "spending", "--csv"),
		"gemini-cli-acp,100,5020,0,0,,false,false", "codex-cli-acp,100,20,0,0,,false,false",
		"claude-cli,101,20,0,0,3.000000,false,false", "claude-cli,7,0,0,0,4.000000,false,false", "other,7,0,0,0,,false,true")
	contains(t, p.expect(0, "audit"), "it cost 3 EUR, which no total in dollars includes")
}

func TestAnImportPairsEachCallWithItsStart(t *testing.T) {
	p := newProject(t)
	var log string
	for _, c := range [][3]string{
		{"started", "01-31T12", `"invocationId":"a"`},
		{"started", "01-31T12", `"invocationId":"lost"`},
		{"completed", "02-02T12", `"invocationId":"a","usage":{"costUsd":20}`},
		{"completed", "02-02T12", `"taskNumber":"1.1","usage":{"costUsd":2}`},
		{"completed", "02-02T12", `"taskNumber":"1.2","usage":{"cost":{"currency":"USD","amount":null}}`},
		{"completed", "02-03T12", `"usage":{"costUsd":1e308}`},
	} {
		log += fmt.Sprintf(`{"runId":"r","agent":"a","changeDir":"/greet","outcome":%q,"timestamp":"2025-%s:00:00Z",%s}`+"\n", c[0], c[1], c[2])
	}
	writeFile(t, filepath.Join(p.ctl, "audit.jsonl"), log)
	contains(t, p.expect(0, "audit", "--import", filepath.Join(p.ctl, "audit.jsonl")), "Added 5", "line 6")
	rows, err := csv.NewReader(strings.NewReader(p.expect(0, "spending", "--csv"))).ReadAll()
	must(t, err)
	var costs []string
	for _, row := range rows[1:] {
		costs = append(costs, row[0][5:10]+" "+row[9])
	}
	equal(t, "the calls", strings.Join(costs, ", "), "01-31 20.000000, 01-31 , 02-02 2.000000, 02-02 ")
}
