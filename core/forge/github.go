package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"specdeck/core/fault"
)

type github struct {
	*api
	owner string
	root  string // the repository's path in the API
}

func openGitHub(ctx context.Context, host string, path []string) (service, error) {
	api, err := ghAPI(ctx, host)
	if err != nil {
		return nil, err
	}
	name, err := currentName(ctx, api, path)
	owner, _, _ := strings.Cut(name, "/")
	return &github{api: api, owner: owner, root: "repos/" + escapePath(name)}, err
}

// currentName asks GitHub or Gitea for owner/name, which a rename or transfer may have changed.
func currentName(ctx context.Context, api *api, path []string) (string, error) {
	name := strings.Join(path, "/")
	if len(path) != 2 {
		return "", fault.New(fault.Invalid, "a repository on %s is named owner/repository, not %q: correct the remote with `git remote set-url`", api.name, name)
	}
	repo := struct {
		FullName string `json:"full_name"`
	}{name}
	err := api.get(ctx, "read the repository "+api.quote(name), "repos/"+escapePath(name), &repo)
	return repo.FullName, err
}

func (g *github) Name() string { return g.name }

type githubPull struct {
	Number      int
	URL         string `json:"html_url"`
	State, Body string
	MergedAt    string `json:"merged_at"`
	Mergeable   *bool  // null until worked out, and absent from lists
	Draft       bool
	MergeState  string    `json:"mergeable_state"`
	UpdatedAt   time.Time `json:"updated_at"`
	Head, Base  struct {
		Ref, SHA string
		Repo     struct{ ID int64 } // null once a fork is deleted
	}
}

func (p githubPull) record() record {
	r := record{
		Pull:     Pull{Number: p.Number, URL: p.URL, Head: p.Head.Ref, Base: p.Base.Ref, Merged: p.MergedAt != ""},
		body:     p.Body,
		commit:   p.Head.SHA,
		open:     p.State == "open",
		fork:     p.Head.Repo.ID != p.Base.Repo.ID,
		checking: p.Mergeable == nil,
		behind:   p.MergeState == "behind",
	}
	if p.Mergeable != nil && !*p.Mergeable {
		r.obstacle = "conflict"
	}
	return r
}

func (g *github) candidates(ctx context.Context, head, base, _ string) ([]record, error) {
	return g.pulls(ctx, url.Values{"state": {"all"}, "head": {g.owner + ":" + head}, "base": {base}})
}

func (g *github) pulls(ctx context.Context, filter url.Values) ([]record, error) {
	filter.Set("per_page", "100")
	pulls, err := list[[]githubPull, githubPull]{
		action: "list pull requests",
		path:   g.root + "/pulls",
		query:  filter,
		items:  bare[githubPull],
	}.read(ctx, g.api)
	var records []record
	for _, pull := range pulls {
		records = append(records, pull.record())
	}
	return records, err
}

func (g *github) pullPath(number int) string { return fmt.Sprintf("%s/pulls/%d", g.root, number) }

func (g *github) read(ctx context.Context, number int, _ string) (record, error) {
	var pull githubPull
	err := g.get(ctx, "read the pull request", g.pullPath(number), &pull)
	return pull.record(), err
}

// pullDraft and pullBody are the same on GitHub and Gitea.
type (
	pullDraft struct {
		Head  string `json:"head"`
		Base  string `json:"base"`
		Title string `json:"title"`
		Body  string `json:"body"`
	}
	pullBody struct {
		Body string `json:"body"`
	}
)

func (g *github) create(ctx context.Context, draft Draft) (record, error) {
	var pull githubPull
	err := g.call(ctx, "open a pull request", http.MethodPost, g.root+"/pulls", pullDraft(draft), &pull)
	return pull.record(), err
}

func (g *github) describe(ctx context.Context, number int, body string) error {
	return g.call(ctx, "update the pull request", http.MethodPatch, g.pullPath(number), pullBody{body}, nil)
}

func (g *github) merge(ctx context.Context, number int, commit string) (again bool, err error) {
	request := struct {
		SHA    string `json:"sha"`
		Method string `json:"merge_method"`
	}{commit, "merge"}
	send := func() error {
		return g.call(ctx, "merge the pull request", http.MethodPut, g.pullPath(number)+"/merge", request, nil)
	}
	if err = send(); said(err, "Merge commits are not allowed") {
		request.Method = "squash"
		err = send()
	}
	return said(err, "Base branch was modified"), err
}

func (g *github) openAt(ctx context.Context, branch string) ([]record, error) {
	into, err := g.pulls(ctx, url.Values{"state": {"open"}, "base": {branch}})
	from, fromErr := g.pulls(ctx, url.Values{"state": {"open"}, "head": {g.owner + ":" + branch}})
	return append(into, from...), errors.Join(err, fromErr)
}

func (g *github) tip(ctx context.Context, branch string) (string, error) {
	var ref struct{ Object struct{ SHA string } }
	err := g.get(ctx, "read the branch", g.root+"/git/ref/heads/"+escapePath(branch), &ref)
	return ref.Object.SHA, err
}

func (g *github) deleteBranch(ctx context.Context, branch string) error {
	return g.call(ctx, "delete the branch", http.MethodDelete, g.root+"/git/refs/heads/"+escapePath(branch), nil, nil)
}
