package forge

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"specdeck/core/fault"
)

var giteaForge = tokenForge{
	name:          "Gitea",
	tokenVariable: "GITEA_TOKEN",
	urlVariable:   "GITEA_URL",
	apiPath:       "api/v1",
	scopes:        "the write:repository scope",
	open: func(ctx context.Context, api *api, path []string) (service, error) {
		name, err := currentName(ctx, api, path)
		return &gitea{api: api, root: "repos/" + escapePath(name)}, err
	},
}

// Gitea cannot list pull requests by head, so only this many pages of the latest closed ones are searched.
const giteaClosedPages = 4

type gitea struct {
	*api
	root string // the repository's path in the API
}

func (g *gitea) Name() string { return g.name }

type giteaPull struct {
	Number      int
	URL         string `json:"html_url"`
	State, Body string
	Merged      bool
	MergeCommit string `json:"merge_commit_sha"`
	Head, Base  struct {
		Label string // the branch; ref changes once that is deleted
		SHA   string
		Repo  int64 `json:"repo_id"`
	}
}

func (p giteaPull) record() record {
	return record{
		Pull:   Pull{Number: p.Number, URL: p.URL, Head: p.Head.Label, Base: p.Base.Label, Merged: p.Merged},
		body:   p.Body,
		commit: p.Head.SHA,
		open:   p.State == "open",
		fork:   p.Head.Repo != p.Base.Repo,
	}
}

func (g *gitea) candidates(ctx context.Context, head, base, commit string) ([]record, error) {
	var records []record
	for _, search := range []struct {
		state, sort string
		pages       int
	}{{"open", "oldest", 0}, {"closed", "recentupdate", giteaClosedPages}} {
		pulls, err := g.pullsInto(ctx, base, search.state, search.sort, search.pages)
		if err != nil {
			return nil, err
		}
		for _, pull := range slices.DeleteFunc(pulls, func(p giteaPull) bool { return !p.record().joins(head, base) }) {
			candidate, err := g.trueRecord(ctx, pull, commit)
			if err != nil || candidate.open {
				return []record{candidate}, err
			}
			records = append(records, candidate)
		}
	}
	return records, nil
}

const anyBase = ""

func (g *gitea) pullsInto(ctx context.Context, base, state, sort string, pages int) ([]giteaPull, error) {
	return list[[]giteaPull, giteaPull]{
		action:     "list pull requests",
		path:       g.root + "/pulls",
		query:      url.Values{"state": {state}, "sort": {sort}, "base_branch": {base}, "limit": {"50"}},
		items:      bare[giteaPull],
		firstPages: pages,
	}.read(ctx, g.api)
}

// trueRecord corrects the head of a merged pull request, for which Gitea gives whatever its branch holds now.
func (g *gitea) trueRecord(ctx context.Context, pull giteaPull, commit string) (record, error) {
	r := pull.record()
	if !r.Merged {
		return r, nil
	}
	// The merge commit comes first, as the pull request's ref misses a push made just before the merge.
	var merge struct{ Parents []struct{ SHA string } }
	err := g.get(ctx, "read the merge commit", g.root+"/git/commits/"+url.PathEscape(pull.MergeCommit)+"?stat=false&files=false&verification=false", &merge)
	if err != nil && fault.KindOf(err) != fault.NotFound {
		return record{}, err
	}
	if len(merge.Parents) == 2 && merge.Parents[1].SHA == commit {
		r.commit = commit
		return r, nil
	}
	var refs []struct{ Object struct{ SHA string } }
	err = g.get(ctx, "read the head that was merged", fmt.Sprintf("%s/git/refs/pull/%d/head", g.root, r.Number), &refs)
	if err != nil && fault.KindOf(err) != fault.NotFound {
		return record{}, err
	}
	r.commit = ""
	if len(refs) == 1 {
		r.commit = refs[0].Object.SHA
	}
	return r, nil
}

func (g *gitea) pullPath(number int) string { return fmt.Sprintf("%s/pulls/%d", g.root, number) }

func (g *gitea) read(ctx context.Context, number int, commit string) (record, error) {
	var pull giteaPull
	if err := g.get(ctx, "read the pull request", g.pullPath(number), &pull); err != nil {
		return record{}, err
	}
	return g.trueRecord(ctx, pull, commit)
}

func (g *gitea) create(ctx context.Context, draft Draft) (record, error) {
	var pull giteaPull
	err := g.call(ctx, "open a pull request", http.MethodPost, g.root+"/pulls", pullDraft(draft), &pull)
	return pull.record(), err
}

func (g *gitea) describe(ctx context.Context, number int, body string) error {
	return g.call(ctx, "update the pull request", http.MethodPatch, g.pullPath(number), pullBody{body}, nil)
}

func (g *gitea) checks(ctx context.Context, _ int, commit string) (Checks, error) {
	type status struct {
		ID              int64
		Context, Status string
	}
	// Only the order by index is the same from one page to the next.
	statuses, err := list[[]status, status]{
		action: "read the checks",
		path:   g.root + "/commits/" + url.PathEscape(commit) + "/statuses",
		query:  url.Values{"sort": {"highestindex"}, "limit": {"50"}},
		items:  bare[status],
	}.read(ctx, g.api)
	var checks Checks
	for _, s := range newest(statuses, func(s status) (string, int64) { return s.Context, s.ID }) {
		checks = append(checks, Check{s.Context, commitStatus(s.Status)})
	}
	return checks, err
}

func (g *gitea) merge(ctx context.Context, number int, commit string) (again bool, err error) {
	request := struct {
		Do   string `json:"Do"`
		Head string `json:"head_commit_id"`
	}{"merge", commit}
	send := func() error {
		return g.call(ctx, "merge the pull request", http.MethodPost, g.pullPath(number)+"/merge", request, nil)
	}
	if err = send(); said(err, "allowed merge style") {
		request.Do = "squash"
		err = send()
	}
	switch {
	case said(err, "Please try again later"): // both while it checks and when it has found a conflict
		return true, fault.New(fault.Refused, "cannot merge the pull request, as it has a conflict or Gitea is still checking for one: bring its branch up to date, then try again")
	case said(err, "is behind the base branch"):
		return false, fault.New(fault.Refused, "cannot merge the pull request, as %w", ErrBehind)
	}
	return said(err, "merge push out of date"), err
}

func (g *gitea) openAt(ctx context.Context, _ string) (records []record, err error) {
	pulls, err := g.pullsInto(ctx, anyBase, "open", "oldest", 0)
	for _, pull := range pulls {
		records = append(records, pull.record())
	}
	return records, err
}

func (g *gitea) tip(ctx context.Context, branch string) (string, error) {
	var found struct{ Commit struct{ ID string } }
	err := g.get(ctx, "read the branch", g.root+"/branches/"+escapePath(branch), &found)
	return found.Commit.ID, err
}

func (g *gitea) deleteBranch(ctx context.Context, branch string) error {
	return g.call(ctx, "delete the branch", http.MethodDelete, g.root+"/branches/"+escapePath(branch), nil, nil)
}
