// Package live keeps what has been worked out from a workspace in memory, and tells subscribers when it or a run has news.
package live

import (
	"strings"
	"sync"
	"time"
)

// Scope is the files that a kept value depends on.
type Scope string

// The scopes, beside those of one change or spec.
const (
	Active  Scope = "active"  // which changes there are, and all that they hold
	Specs   Scope = "specs"   // all of them
	Archive Scope = "archive" // which folders it has, and all that they hold
	// Files is dropped when any file is saved, and after a few seconds, as it may rest on an answer from git.
	Files Scope = "files"
	// Anything is dropped with Files, and at every word of a run too.
	Anything Scope = "anything"

	everything Scope = ""

	changePrefix = "change "
	specPrefix   = "spec "
	filedPrefix  = "filed "
	freshFor     = 5 * time.Second
)

// OfChange is the folder of an active change, in the user's checkout and in its worktree.
func OfChange(name string) Scope { return Scope(changePrefix + name) }

// OfSpec is a main spec, with any others below the same top folder.
func OfSpec(id string) Scope {
	top, _, _ := strings.Cut(id, "/")
	return Scope(specPrefix + strings.ToLower(top)) // some file systems ignore the case
}

// OfFiled is one folder of the archive.
func OfFiled(folder string) Scope { return Scope(filedPrefix + folder) }

type kept struct {
	since   time.Time
	version any
	value   any // a func() (T, error)
}

// Keep returns what compute last returned under this key, unless its scope has changed since. Callers must not modify it.
// An error is not kept, and neither is anything without a workspace.
func Keep[T any](w *Workspace, scope Scope, key string, compute func() (T, error)) (T, error) {
	return KeepAt(w, scope, key, struct{}{}, compute)
}

// KeepAt is Keep for a value that also depends on something else, and so serves only while version stays the same.
func KeepAt[V comparable, T any](w *Workspace, scope Scope, key string, version V, compute func() (T, error)) (T, error) {
	if w == nil {
		return compute()
	}
	w.mu.Lock()
	if w.kept[scope] == nil {
		w.kept[scope] = map[string]kept{}
	}
	values := w.kept[scope]
	entry, found := values[key]
	if !found || entry.version != any(version) || (scope == Anything || scope == Files) && time.Since(entry.since) > freshFor {
		entry = kept{time.Now(), version, sync.OnceValues(compute)}
		values[key] = entry
	}
	w.mu.Unlock()
	value, err := entry.value.(func() (T, error))()
	if err != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(values, key)
	}
	return value, err
}

// Edition is a number that grows whenever one of these scopes is dropped.
func (w *Workspace) Edition(scopes ...Scope) (sum uint64) {
	if w == nil {
		return 0
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, scope := range scopes {
		sum += w.drops[scope]
	}
	return sum + w.drops[everything]
}

// scopeOf returns what a slash path below openspec/ belongs to. The config, a schema and the like bear on everything.
func scopeOf(name string) Scope {
	switch parts := strings.SplitN(name, "/", 4); {
	case len(parts) < 2:
	case parts[0] == "specs":
		return OfSpec(parts[1])
	case parts[0] != "changes":
	case parts[1] != "archive":
		return OfChange(parts[1])
	case len(parts) > 2:
		return OfFiled(parts[2])
	}
	return everything
}

// forget drops some scopes and those that take them in, and tells the subscribers. With none, a run has news.
func (w *Workspace) forget(changed ...Scope) {
	w.mu.Lock()
	defer w.mu.Unlock()
	drop := func(scope Scope) {
		delete(w.kept, scope)
		w.drops[scope]++
	}
	drop(Anything)
	for _, scope := range changed {
		drop(Files)
		switch drop(scope); {
		case scope == everything:
			clear(w.kept)
		case strings.HasPrefix(string(scope), changePrefix):
			drop(Active)
		case strings.HasPrefix(string(scope), specPrefix):
			drop(Specs)
		case strings.HasPrefix(string(scope), filedPrefix):
			drop(Archive)
		}
	}
	for channel := range w.subscribers {
		signal(channel)
	}
}

// Announce tells the subscribers of news that no file and no run has brought.
func (w *Workspace) Announce() {
	if w != nil {
		w.forget()
	}
}

// Subscribe returns a channel that holds a value whenever there is news. A slow reader blocks nobody.
func (w *Workspace) Subscribe() (news <-chan struct{}, cancel func()) {
	channel := make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.subscribers[channel] = true
	return channel, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.subscribers, channel)
	}
}
