package main_test

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnEnrolmentNamesWhatItsKeyDoesUntilItIsRevoked(t *testing.T) {
	p := newProject(t)
	r := p.applying()
	other := p.as("second user")
	refusal := other.expect(1, "stop", r.InstanceID, "--now", "--reason", "mine now")
	key := find(t, `specdeck enrol (\w+)`, refusal)
	contains(t, p.expect(2, "enrol", key[:1]), "too short")
	contains(t, p.expect(2, "enrol", "--label", "the night shift"), "the key")
	p.expect(0, "enrol", key, "--label", "the night shift")
	contains(t, p.expect(0, "enrol", "--all"), "the night shift", r.Signer)
	other.expect(0, "new", "wave")
	equal(t, "who made it", p.audit("change-created")[0].Actor, "the night shift")

	p.expect(0, "enrol", key, "--revoke")
	contains(t, p.audit("key-revoked")[0].Detail, key, "the night shift")
	contains(t, p.expect(1, "enrol", key, "--revoke"), "is not enrolled")
	contains(t, other.expect(1, "stop", r.InstanceID, "--now", "--reason", "mine now"), "is not enrolled")
}

func TestAKeyThatHasSignedOnlyTheAuditLogCanBeEnrolled(t *testing.T) {
	p := newProject(t)
	p.as("second user").expect(0, "new", "wave")
	key := find(t, `specdeck enrol (\w+)`, p.expect(0, "audit", "--verify"))
	contains(t, p.expect(0, "enrol", key), "as second user")
}

func TestVerifySaysHowFarAnOlderHeadSigns(t *testing.T) {
	p := newProject(t)
	head := filepath.Join(p.stateDir(), "audit.head")
	p.expect(0, "new", "wave")
	older := readFile(t, head)
	p.as("second user").expect(0, "new", "bow")
	writeFile(t, head, older)
	contains(t, p.expect(0, "audit", "--verify"), "whole up to entry 2", "signs it only up to entry 1")
}

func TestHalfARestoreIsNamedBeforeItBreaksTheLog(t *testing.T) {
	p := newProject(t)
	p.expect(0, "new", "wave")
	head := filepath.Join(p.stateDir(), "audit.head")
	kept := readFile(t, head)
	must(t, os.Remove(head))
	contains(t, p.expect(0, "doctor"), "do not belong together")
	contains(t, p.expect(0, "run", "greet", "--pause", "never", "--dry-run"), "do not belong together")
	writeFile(t, head, kept)
	lacks(t, p.expect(0, "doctor"), "do not belong together")
	p.expect(0, "audit", "--verify")
}

func TestAKeyIsNeverReplacedForBeingAway(t *testing.T) {
	p := newProject(t)
	p.expect(0, "new", "wave")
	signed := p.expect(0, "audit", "--verify", "--json")
	key, away := filepath.Join(p.userDir(), "ed25519.pem"), filepath.Join(p.ctl, "key.pem")
	text := readFile(t, key)
	must(t, os.Remove(key))
	must(t, os.Symlink(away, key))
	contains(t, p.expect(2, "run", "greet", "--pause", "never"), "is a link to "+away+", which is not there")
	writeFile(t, away, "\ufeff"+text)
	p.run(0)
	contains(t, p.expect(0, "audit", "--verify"), find(t, `"signedBy": ?"(\w+)"`, signed))
}

func TestOpeningAnothersServerSaysInWhoseNameItActs(t *testing.T) {
	p := newProject(t)
	p.serve()
	lacks(t, p.expect(0, "open"), "owner's name")
	contains(t, p.as("second user").expect(0, "open"), p.userDir(), "owner's name")
}
