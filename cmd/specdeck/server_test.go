package main_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// server is a running `specdeck serve`, and a client without JavaScript.
type server struct {
	t      *testing.T
	link   string
	base   *url.URL
	client *http.Client
	pid    int
	stop   func()
}

func (p *project) start(args ...string) *server {
	p.t.Helper()
	return p.startFrom(binary, args...)
}

func (p *project) startFrom(program string, args ...string) *server {
	p.t.Helper()
	cmd := p.command(program, append(args, "--no-open", "--json")...)
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	must(p.t, err)
	must(p.t, cmd.Start())
	stop := sync.OnceFunc(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); err != nil && err.Error() != "signal: killed" {
			p.t.Errorf("the server: %v", err)
		}
	})
	p.t.Cleanup(stop)
	var printed struct{ URL string }
	must(p.t, json.NewDecoder(stdout).Decode(&printed))
	s := serverAt(p.t, printed.URL)
	s.pid, s.stop = cmd.Process.Pid, stop
	return s
}

func serverAt(t *testing.T, link string) *server {
	t.Helper()
	base, err := url.Parse(strings.Split(link, "/?")[0])
	must(t, err)
	jar, err := cookiejar.New(nil)
	must(t, err)
	return &server{t: t, link: link, base: base, client: &http.Client{Jar: jar, Timeout: patience}}
}

// serve stops the project's last server first, or the command would only print a new link to that.
func (p *project) serve() *server {
	p.t.Helper()
	if p.server != nil {
		p.server.stop()
	}
	p.server = p.start("serve", "--port", "0")
	p.server.signIn()
	return p.server
}

func (s *server) signIn() (page string) {
	return s.get(http.StatusOK, strings.TrimPrefix(s.link, s.base.String()))
}

func (s *server) request(method, path string, form url.Values) *http.Request {
	request, err := http.NewRequest(method, s.base.String()+path, strings.NewReader(form.Encode()))
	must(s.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return request
}

func (s *server) do(status int, request *http.Request) string {
	s.t.Helper()
	response, err := s.client.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	if response.StatusCode != status && response.Header.Get("Content-Type") == "text/event-stream" {
		s.t.Fatalf("%s opened a stream, want status %d", request.URL, status)
	}
	body, err := io.ReadAll(response.Body)
	must(s.t, err)
	if response.StatusCode != status {
		s.t.Fatalf("%s %s: status %d, want %d\n%s", request.Method, request.URL, response.StatusCode, status, body)
	}
	return string(body)
}

// stillReading is on a Timeline for which git has taken long, as any may on a busy machine.
const stillReading = "Git is still reading the history."

// get waits for the whole page.
func (s *server) get(status int, path string) (page string) {
	s.t.Helper()
	eventually(s.t, "git's history", func() bool {
		s.t.Helper()
		page = s.do(status, s.request(http.MethodGet, path, nil))
		return !strings.Contains(page, stillReading)
	})
	return page
}

// post sends a form given as name, value, name, value.
func (s *server) post(status int, path string, fields ...string) string {
	s.t.Helper()
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return s.do(status, s.request(http.MethodPost, path, form))
}

func find(t *testing.T, pattern, text string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("nothing matches %s in\n%s", pattern, text)
	}
	return match[1]
}

func shownIn(t *testing.T, page string) string {
	t.Helper()
	return find(t, `name="shown" value="(\w+)"`, page)
}

// listen opens a stream. The function that it returns reads on to the first event that holds some text.
func (s *server) listen() func(text string) string { return s.listenTo("") }

func (s *server) listenTo(query string) func(text string) string {
	response, err := s.client.Do(s.request(http.MethodGet, "/events"+query, nil))
	must(s.t, err)
	s.t.Cleanup(func() { _ = response.Body.Close() })
	lines := bufio.NewReader(response.Body)
	return func(text string) string {
		s.t.Helper()
		for event := ""; ; {
			line, err := lines.ReadString('\n')
			switch {
			case err != nil:
				s.t.Fatalf("the stream ended before %q: %v", text, err)
			case line != "\n":
				event += line
			case strings.Contains(event, text):
				return event
			default:
				event = ""
			}
		}
	}
}
