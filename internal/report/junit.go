package report

import (
	"cmp"
	"encoding/xml"
	"io"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/result"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Seconds  float64     `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Seconds float64       `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// JUnit writes a result as JUnit's XML. What is inconclusive is an error there.
func JUnit(w io.Writer, r result.Result) error {
	suite := junitSuite{Name: "lockpick", Seconds: r.Seconds}
	for _, c := range gateCases(r) {
		entry := junitCase{Class: cmp.Or(c.recipe, "history"), Name: c.name, Seconds: c.seconds}
		switch problem := (&junitProblem{cmp.Or(c.message, string(c.outcome)), c.detail}); c.outcome {
		case checker.Pass:
			entry.Output = c.detail
		case checker.Fail:
			entry.Failure = problem
			suite.Failures++
		default:
			entry.Error = problem
			suite.Errors++
		}
		suite.Cases = append(suite.Cases, entry)
	}
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	return err
}
