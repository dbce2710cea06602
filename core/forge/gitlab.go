package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"specdeck/core/fault"
)

var gitlabForge = tokenForge{
	name:          "GitLab",
	tokenVariable: "GITLAB_TOKEN",
	urlVariable:   "GITLAB_URL",
	apiPath:       "api/v4",
	scopes:        "the api scope",
	linksPages:    true,
	open: func(ctx context.Context, api *api, path []string) (service, error) {
		name := strings.Join(path, "/")
		// The id still works after a rename, when the old path allows only reads.
		var project struct {
			ID     int64
			Squash string `json:"squash_option"`
		}
		err := api.get(ctx, "read the project "+api.quote(name), "projects/"+url.PathEscape(name), &project)
		return &gitlab{api: api, root: fmt.Sprintf("projects/%d", project.ID), squashes: project.Squash == "always"}, err
	},
}

type gitlab struct {
	*api
	root     string // the project's path in the API
	squashes bool   // the project allows nothing else
}

func (g *gitlab) Name() string { return g.name }

type gitlabRequest struct {
	IID           int
	URL           string `json:"web_url"`
	State, SHA    string
	Description   string
	Source        string          `json:"source_branch"`
	Target        string          `json:"target_branch"`
	SourceProject int64           `json:"source_project_id"`
	TargetProject int64           `json:"target_project_id"`
	MergeStatus   string          `json:"detailed_merge_status"`
	Pipeline      *gitlabPipeline `json:"head_pipeline"`
}

func (m gitlabRequest) record() record {
	merging := m.State == "locked"
	r := record{
		Pull:     Pull{Number: m.IID, URL: m.URL, Head: m.Source, Base: m.Target, Merged: m.State == "merged"},
		body:     m.Description,
		commit:   m.SHA,
		open:     m.State == "opened" || merging,
		fork:     m.SourceProject != m.TargetProject,
		checking: merging,
		behind:   m.MergeStatus == "need_rebase",
	}
	switch m.MergeStatus {
	case "unchecked", "checking", "preparing", "approvals_syncing", "ci_still_running":
		r.checking = true
	}
	if m.MergeStatus != "mergeable" {
		r.obstacle = strings.ReplaceAll(m.MergeStatus, "_", " ")
	}
	return r
}

func (g *gitlab) candidates(ctx context.Context, head, base, _ string) ([]record, error) {
	return g.requests(ctx, url.Values{"state": {"all"}, "source_branch": {head}, "target_branch": {base}})
}

func (g *gitlab) requests(ctx context.Context, filter url.Values) ([]record, error) {
	filter.Set("per_page", "100")
	requests, err := list[[]gitlabRequest, gitlabRequest]{
		action: "list merge requests",
		path:   g.root + "/merge_requests",
		query:  filter,
		items:  bare[gitlabRequest],
	}.read(ctx, g.api)
	var records []record
	for _, request := range requests {
		records = append(records, request.record())
	}
	return records, err
}

func (g *gitlab) requestPath(number int) string {
	return fmt.Sprintf("%s/merge_requests/%d", g.root, number)
}

func (g *gitlab) request(ctx context.Context, number int) (gitlabRequest, error) {
	var request gitlabRequest
	err := g.get(ctx, "read the merge request", g.requestPath(number), &request)
	return request, err
}

func (g *gitlab) read(ctx context.Context, number int, _ string) (record, error) {
	request, err := g.request(ctx, number)
	return request.record(), err
}

// withoutQuickActions escapes lines such as "/merge", which GitLab would carry out as the token's owner.
func withoutQuickActions(body string) string {
	return regexp.MustCompile(`(?m)^/\w+(\s|$)`).ReplaceAllString(strings.ReplaceAll(body, "\r", ""), `\$0`)
}

func (g *gitlab) create(ctx context.Context, draft Draft) (record, error) {
	// A project's default of squashing can be turned off here, but not when merging.
	in := struct {
		Source      string `json:"source_branch"`
		Target      string `json:"target_branch"`
		Title       string `json:"title"`
		Description string `json:"description"`
		Squash      bool   `json:"squash"`
	}{draft.Head, draft.Base, draft.Title, withoutQuickActions(draft.Body), g.squashes}
	var request gitlabRequest
	err := g.call(ctx, "open a merge request", http.MethodPost, g.root+"/merge_requests", in, &request)
	return request.record(), err
}

func (g *gitlab) describe(ctx context.Context, number int, body string) error {
	in := struct {
		Description string `json:"description"`
	}{withoutQuickActions(body)}
	return g.call(ctx, "update the merge request", http.MethodPut, g.requestPath(number), in, nil)
}

func (g *gitlab) merge(ctx context.Context, number int, commit string) (again bool, err error) {
	in := struct {
		SHA    string `json:"sha"`
		Squash bool   `json:"squash,omitempty"`
	}{commit, g.squashes}
	err = g.call(ctx, "merge the merge request", http.MethodPut, g.requestPath(number)+"/merge", in, nil)
	if status, _ := statusOf(err); status == http.StatusUnauthorized { // the token has just served to read it
		err = fault.New(fault.Refused, "cannot merge the merge request, as this account may not merge into its base: have someone do it whose role the protected branch allows")
	}
	return false, err
}

func (g *gitlab) openAt(ctx context.Context, branch string) ([]record, error) {
	into, err := g.requests(ctx, url.Values{"state": {"opened"}, "target_branch": {branch}})
	from, fromErr := g.requests(ctx, url.Values{"state": {"opened"}, "source_branch": {branch}})
	return append(into, from...), errors.Join(err, fromErr)
}

func (g *gitlab) branchPath(branch string) string {
	return g.root + "/repository/branches/" + url.PathEscape(branch)
}

func (g *gitlab) tip(ctx context.Context, branch string) (string, error) {
	var found struct{ Commit struct{ ID string } }
	err := g.get(ctx, "read the branch", g.branchPath(branch), &found)
	return found.Commit.ID, err
}

func (g *gitlab) deleteBranch(ctx context.Context, branch string) error {
	return g.call(ctx, "delete the branch", http.MethodDelete, g.branchPath(branch), nil, nil)
}
