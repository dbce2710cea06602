package scripted

import (
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// Limit makes a model answer 429. The zero value is no limit.
type Limit struct {
	FromStep int       // the first step of a script that is turned away, counted from 1
	Resets   time.Time // if set, it is a used-up plan that names this time, and not a rate limit
}

// SetLimit puts a limit in place, or with the zero value lifts it.
func (m *Model) SetLimit(limit Limit) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.limit = limit
}

// limited turns a request away if the limit covers it.
func (m *Model) limited(w http.ResponseWriter, f format, q question) bool {
	m.mu.Lock()
	limit := m.limit
	m.mu.Unlock()
	if limit.FromStep == 0 || q.results+1 < limit.FromStep {
		return false
	}
	if limit.Resets.IsZero() {
		refuse(w, http.StatusTooManyRequests, "rate_limit_error")
		return true
	}
	w.Header().Set("Content-Type", "application/json")
	if f.pathEnd == responsesPath { // codex takes a code, or Retry-After, for a plain rate limit
		w.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprintf(w, `{"error":{"type":"usage_limit_reached","resets_at":%d}}`, limit.Resets.Unix())
		return true
	}
	seconds := int(time.Until(limit.Resets).Seconds()) + 1
	w.Header().Set("Retry-After", strconv.Itoa(seconds))
	w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
	w.Header().Set("Anthropic-Ratelimit-Unified-Reset", strconv.FormatInt(limit.Resets.Unix(), 10))
	w.WriteHeader(http.StatusTooManyRequests)
	fmt.Fprintf(w, `{"type":"error","error":{"type":"usage_limit_reached","code":429,"message":"The plan is used up. Please retry in %ds."}}`, seconds)
	return true
}
