package forge

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"specdeck/core/fault"
	"specdeck/core/forge/forgetest"
)

// editRequest has GitLab show the merge request with old replaced, for as long as while holds.
func editRequest(far *forgetest.StandIn, old, replacement string, while func() bool) {
	far.Override("GET "+gitlabRequestPath, func(w http.ResponseWriter, r *http.Request) {
		actual := httptest.NewRecorder()
		far.Answer(actual, r)
		body := actual.Body.String()
		if while() {
			body = strings.Replace(body, old, replacement, 1)
		}
		answerWith(actual.Code, body)(w, r)
	})
}

func TestMergeWaitsWhileTheForgeChecks(t *testing.T) {
	s, far := gitlabScene(t)
	far.StayUndecided(2)
	must(t, s.merge(s.create()))
	s.wantMerged(true)
}

func TestMergeWaitsForAPushToShow(t *testing.T) {
	s, far := gitlabScene(t)
	var reads atomic.Int32
	editRequest(far, s.commit, "earlier", func() bool { return reads.Add(1) <= 2 })
	must(t, s.merge(s.create()))
	s.wantMerged(true)
}

func TestMergeSitsOutABriefOutage(t *testing.T) {
	s, far := gitlabScene(t)
	pull := s.create()
	var reads atomic.Int32
	far.Override("GET "+gitlabRequestPath, func(w http.ResponseWriter, r *http.Request) {
		if reads.Add(1) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			far.Answer(w, r)
		}
	})
	must(t, s.merge(pull))
	s.wantMerged(true)
}

func TestMergeStopsWaiting(t *testing.T) {
	s, far := gitlabScene(t)
	pull := s.create()
	far.StayUndecided(1000)
	ctx, cancel := context.WithCancel(t.Context())
	far.Override("PUT "+gitlabRequestPath+"/merge", func(w http.ResponseWriter, r *http.Request) {
		far.Answer(w, r)
		cancel()
	})
	if err := s.forge.Merge(ctx, pull, s.commit); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancel: %v", err)
	}
	s.forge.(*repository).patience = firstPause
	wantError(t, s.merge(pull), fault.Refused, "held up (checking)")
}

func TestMergeDoesNotRepeatWhatIsRefusedForGood(t *testing.T) {
	s, far := gitlabScene(t)
	var attempts atomic.Int32
	editRequest(far, `"mergeable"`, `"not_approved"`, func() bool { return true })
	far.Override("PUT "+gitlabRequestPath+"/merge", func(w http.ResponseWriter, r *http.Request) {
		attempts.Add(1)
		answerWith(http.StatusMethodNotAllowed, `{"message":"405 Method Not Allowed"}`)(w, r)
	})
	wantError(t, s.merge(s.create()), fault.Refused, "held up (not approved)", `"405 Method Not Allowed"`)
	if attempts.Load() != 1 || !far.HasBranch(t, branch) {
		t.Errorf("%d attempts; the branch is there: %t", attempts.Load(), far.HasBranch(t, branch))
	}
}

func TestAYesIsNotAMerge(t *testing.T) {
	s, far := gitlabScene(t)
	far.Override("PUT "+gitlabRequestPath+"/merge", answerWith(http.StatusOK, `{}`))
	s.forge.(*repository).patience = 0
	wantError(t, s.merge(s.create()), fault.Refused, "does not show it as merged")
	if !far.HasBranch(t, branch) {
		t.Error("the branch was deleted")
	}
}

func TestAMergeStandsThoughItsAnswerIsLostAndItsBranchStays(t *testing.T) {
	s, far := gitlabScene(t)
	far.Override("PUT "+gitlabRequestPath+"/merge", func(w http.ResponseWriter, r *http.Request) {
		far.Answer(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
	})
	far.Override("DELETE /", answerWith(http.StatusForbidden, `{}`))
	must(t, s.merge(s.create()))
	s.wantMerged(true)
}

func TestAStopDoesNotHideAMergeThatWasSent(t *testing.T) {
	s, far := gitlabScene(t)
	pull := s.create()
	ctx, cancel := context.WithCancel(t.Context())
	far.Override("PUT "+gitlabRequestPath+"/merge", func(w http.ResponseWriter, r *http.Request) {
		cancel()
		far.Answer(w, r)
	})
	must(t, s.forge.Merge(ctx, pull, s.commit))
}
