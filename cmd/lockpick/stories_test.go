package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lockpick/lockpick/checker"
)

// These match whole words, since "delayed" is no delete and "createPersistent" makes no instance.
var (
	deleteWord = regexp.MustCompile(`\bdel\b`)
	createWord = regexp.MustCompile(`\bcreate\b`)
	popWord    = regexp.MustCompile(`\blpop\b`)
)

func storyText(story []checker.Line) string {
	var text strings.Builder
	for _, line := range story {
		fmt.Fprintf(&text, "%s: %s\n", line.Who, line.Text)
	}
	return text.String()
}

// tells asserts that one of the client's lines has the word.
func (s *session) tells(story []checker.Line, who string, word *regexp.Regexp) {
	s.Helper()
	if !slices.ContainsFunc(story, func(line checker.Line) bool { return line.Who == who && word.MatchString(line.Text) }) {
		s.Errorf("no line of %s matches %s in:\n%s", who, word, storyText(story))
	}
}

// afterFault returns the lines that follow the one on which the first fault fires.
func (s *session) afterFault(story []checker.Line) []checker.Line {
	s.Helper()
	for i, line := range story {
		if line.Fault {
			return story[i+1:]
		}
	}
	s.Fatalf("there is no fault in:\n%s", storyText(story))
	return nil
}

func TestStoriesShowWhatDidTheHarm(t *testing.T) {
	t.Parallel()
	cases{
		"the rival's release": func(s *session) {
			run := s.play(1, "lost-wake-up", `
bound: 1s
steps:
  - acquire: a
  - delay: {client: b, request: blpop}
  - acquire: b
  - sleep: 0.1 leases # b sends its BLPOP
  - release: a
  - heal: all
  - await: b`)
			s.tells(s.broke(run.Run, "progress").Story, "a", deleteWord)
		},
		"the late delete": func(s *session) {
			run := s.play(1, "one-token", `
steps:
  - acquire: a
  - delay: {client: a, request: eval}
  - release: a
  - acquire: a
  - await: a
  - heal: all
  - sleep: 0.05 leases # the first release lands
  - try: b`)
			s.tells(s.afterFault(s.broke(run.Run, "exclusion", "ownership").Story), "a", deleteWord)
			checked := s.result(1, "check", run.History).Runs[0]
			s.tells(s.afterFault(s.broke(checked, "exclusion", "ownership").Story), "a", deleteWord)
		},
		"the second create": func(s *session) {
			// The bound is long enough for the lists that follow to crowd the create out of a careless story.
			scenario := s.write("close.yaml", "lease: 2s\nbound: 6s\nsteps: [register: a, drop: {client: a, request: delete}, unregister: a]")
			run := s.result(1, "run", scenario, "--recipe", "curator-discovery").Runs[0]
			s.tells(s.afterFault(s.broke(run, "registry").Story), "a", createWord)
		},
		"the lost pop, and no bystander": func(s *session) {
			run := s.play(1, "permit-list", `
bound: 1s
steps:
  - acquire: a
  - release: a
  - drop: {client: b, reply: other}
  - acquire: {client: b, timeout: 0.3 leases}`)
			v := s.broke(run.Run, "progress")
			s.tells(v.Story, "b", popWord)
			if len(run.Violations) != 1 || strings.Contains(v.Message, markerSuffix) {
				s.Errorf("found %v, want only the lost permit: %s", ids(run.Run), v.Message)
			}
		},
		"a grant that the script gives as nil": func(s *session) {
			v := s.broke(s.judge(1, "pubsub-deaf", "run", "holder-partition")[0].Run, "exclusion")
			if text := storyText(v.Story); strings.Contains(text, "refused") {
				s.Errorf("a reply is called refused in:\n%s", text)
			}
		},
	}.runSideBySide(t)
}
