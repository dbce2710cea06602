package main_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"specdeck/core/identity"
	"specdeck/core/run"
	"specdeck/core/store"
)

func (p *project) database() *sql.DB {
	db, err := sql.Open("sqlite", "file:"+filepath.Join(p.stateDir(), "state.db")+"?_pragma=busy_timeout(10000)")
	must(p.t, err)
	p.t.Cleanup(func() { _ = db.Close() })
	return db
}

func (p *project) count(table string) (rows int) {
	must(p.t, p.database().QueryRow("SELECT count(*) FROM "+table).Scan(&rows))
	return rows
}

func TestOnlyAGenuineFreshRequestIsObeyed(t *testing.T) {
	p := newProject(t)
	id := p.applying().InstanceID
	state, err := store.Open(p.stateDir())
	must(t, err)
	defer state.Close()
	key, err := identity.Load(p.userDir())
	must(t, err)

	sign := func(request run.Request) ([]byte, identity.Seal) {
		payload, err := json.Marshal(request)
		must(t, err)
		return payload, key.Seal(identity.ForRequest, payload)
	}
	post := func(payload []byte, seal identity.Seal) string {
		seq, err := state.PostRequest(id, payload, seal)
		must(t, err)
		var row store.Request
		eventually(t, "an answer", func() bool {
			row, err = state.FindRequest(seq)
			return err != nil || row.State != store.Pending
		})
		return string(row.State) + ": " + row.Reply
	}
	now := func(requestID, runID string, at time.Time) run.Request {
		return run.Request{ID: requestID, RunID: runID, Kind: run.Stop, Note: "why", Now: true, SentAt: at}
	}

	contains(t, post(sign(now("old", id, time.Now().Add(-61*time.Second)))), "refused: it is stale")
	contains(t, post(sign(now("early", id, time.Now().Add(time.Hour)))), "refused: it is stale")
	contains(t, post(sign(now("misdirected", "another", time.Now()))), "refused: it was signed for another run")
	contains(t, post(sign(run.Request{ID: "mute", RunID: id, Kind: run.Stop, SentAt: time.Now()})), "refused: a stop needs a reason")
	payload, seal := sign(run.Request{ID: "genuine", RunID: id, Kind: run.Stop, Note: "why", SentAt: time.Now()})
	contains(t, post(bytes.Replace(payload, []byte("why"), []byte("how"), 1), seal), "refused: its signature does not check out")
	contains(t, post(payload, key.Seal(identity.ForRun, payload)), "refused: its signature does not check out")
	contains(t, post(payload, seal), "accepted")
	contains(t, post(payload, seal), "refused: it is a replay")

	equal(t, "refusals audited", len(p.audit("request-refused")), 7)
	equal(t, "the pending stop", p.awaiting("1.1").StopRequested.Reason, "why")
}

func TestAnotherKeyMustBeEnrolledToSteer(t *testing.T) {
	p := newProject(t)
	id := p.applying().InstanceID
	other := p.as("second user")
	refusal := other.expect(1, "stop", id, "--now", "--reason", "mine now")
	equal(t, "audited sender", p.audit("request-refused")[0].Actor, "second user (not verified)")

	keys := decodeAll[[]struct{ KeyID, GitAuthor string }](t, p.expect(0, "enrol", "--json"))[0]
	equal(t, "the newest key", keys[0].GitAuthor, "second user")
	contains(t, refusal, "specdeck enrol "+keys[0].KeyID)
	contains(t, p.expect(1, "enrol", "not-a-key"), "matches 0 keys")
	p.expect(0, "enrol", keys[0].KeyID[:10], "--label", "the night shift")

	other.expect(0, "stop", id, "--now", "--reason", "mine now")
	equal(t, "who stopped it", p.ended("cancelled").By, "the night shift")
	p.expect(0, "audit", "--verify")
}

func TestStatusNamesAPersonOnlyAsFarAsTheSignatureShows(t *testing.T) {
	p := newProject(t)
	r := p.applying()
	equal(t, "before enrolment", r.Signature+" "+r.Person, "unverified ")
	text := p.as("second user").expect(0, "status")
	contains(t, text, "not verified")
	lacks(t, text, "first user")

	p.expect(0, "enrol", r.Signer)
	r = p.status().Reports[0]
	equal(t, "after enrolment", r.Signature+" "+r.Person, "verified first user")

	_, err := p.database().Exec(`UPDATE runs SET author = 'someone else'`)
	must(t, err)
	r = p.status().Reports[0]
	equal(t, "after tampering", r.Signature+" "+r.Person, "does-not-check-out ")
	contains(t, p.expect(0, "status"), "does not check out")
}

func TestARequestThatGetsNoAnswerIsWithdrawn(t *testing.T) {
	p := newProject(t)
	id := p.detach()
	r := p.pausedBefore("archive")
	must(t, syscall.Kill(r.PID, syscall.SIGSTOP))
	contains(t, p.expect(1, "stop", id, "--now", "--reason", "too late"), "gave no answer")
	must(t, syscall.Kill(r.PID, syscall.SIGCONT))
	p.expect(0, "answer", id, "continue")
	p.ended("completed")
}

func TestAKeyThatCannotSignIsFoundBeforeTheStart(t *testing.T) {
	p := newProject(t)
	writeFile(t, filepath.Join(p.userDir(), "ed25519.pem"), "")
	contains(t, p.expect(1, "doctor"), "not an Ed25519 key")
	contains(t, p.expect(2, "run", "greet", "--dry-run"), "not an Ed25519 key")
}

func TestTheDoctorTellsOfAKeyThatOthersCanRead(t *testing.T) {
	p := newProject(t)
	p.run(0, "--stage", "review")
	must(t, os.Chmod(p.userDir(), 0o755))
	must(t, os.Chmod(filepath.Join(p.userDir(), "ed25519.pem"), 0o644))
	contains(t, p.expect(0, "doctor"), "users can read your signing key", "chmod 600")
	must(t, os.Chmod(filepath.Join(p.userDir(), "ed25519.pem"), 0o600))
	equal(t, "it still says so", strings.Contains(p.expect(0, "doctor"), "signing key"), false)
}

func TestTheQueueStartsNothingUnderAnothersKey(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	other := p.as("another user")
	other.configure(readFile(t, filepath.Join(p.userDir(), "config.yaml")))
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "greet")
	contains(t, other.expect(1, "queue", "wave"), "greet is there under another key")
	p.expect(0, "queue", "remove", "greet")
	other.expect(0, "queue", "wave")
}
