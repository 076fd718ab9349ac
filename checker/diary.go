package checker

import (
	"strconv"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// diaryLength is the least number of entries that a diary keeps.
const diaryLength = 24

// diary is the recent past of a client, kept for stories. A copy of it is a snapshot.
type diary []entry

// entry is a line of a story in parts. Nearly all are never told, so they are not joined until then.
type entry struct {
	at           instant
	client       *client
	text, detail string
	token        int64
	read, fault  bool
}

func (c *client) write(at instant, e entry) {
	e.at, e.client = at, c
	c.diary.write(e)
}

func (d *diary) write(e entry) {
	// A client that waits in a loop would push all else out of its diary.
	if n := len(*d); e.text == "" || n > 0 && !e.fault && (*d)[n-1].same(e) {
		return
	}
	*d = recent(*d, e, diaryLength)
}

func (e entry) same(o entry) bool {
	e.at = o.at
	return e == o
}

func (e entry) line() Line {
	line := Line{Time: e.at.time, Text: e.text, Fault: e.fault}
	if e.client != nil {
		line.Who = e.client.name
	}
	if e.read {
		line.Text += " (read)"
	}
	if e.detail != "" {
		line.Text += " " + brief(e.detail)
	}
	if e.token != 0 {
		line.Text += ", token " + strconv.FormatInt(e.token, 10)
	}
	return line
}

// outcomeEntry tells how an acquire or a release ended.
func outcomeEntry(m *moment) entry {
	e := entry{read: m.call.mode == recipes.Read}
	switch {
	case m.Type == history.OK && m.F == history.Acquire:
		e.text, e.token = "granted", m.Token
	case m.Type == history.OK && m.F != history.Release:
		e = entry{text: m.F + " returns", detail: string(m.Value)}
	case m.Type == history.OK:
		e.text = "released"
	case m.Error != "":
		e = entry{text: m.F + " fails:", detail: m.Error}
	case m.Type == history.Info:
		e.text = m.F + " ends with no known outcome"
	case m.F == history.Acquire:
		e.text = "not granted"
	default:
		e.text = m.F + " refused"
	}
	return e
}
